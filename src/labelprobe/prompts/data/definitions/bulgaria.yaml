# The summary is model-written. The decomposition is that of Bunovska 2026, Table 1.
source: Criminal Code of Bulgaria, articles 162 and 164, https://lex.bg/laws/ldoc/1589654529
dated: >-
  As worded before August 2023. Secondary sources report that skin colour and sexual orientation were then added
  to article 162, and the link is to the code in force.
summary: >
  It is a crime to spread or stir up hatred, violence or discrimination against people because of their
  race, nationality, ethnic origin or religion, whether in speech, in the media or online.
included: [race, ethnicity, nationality, religion, group_characteristic, stereotype, slur,
           hate, violence, discrimination, group_insult]
excluded: [colour, language, class, gender, sexual_orientation, disability]
catch_all: false
