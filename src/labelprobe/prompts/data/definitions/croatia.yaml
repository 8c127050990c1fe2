# The summary is model-written. The decomposition is that of Bunovska 2026, Table 1, but for language and
# class, which are left to the catch-all.
source: Criminal Code of Croatia, article 325, https://narodne-novine.nn.hr/clanci/sluzbeni/2011_11_125_2498.html
dated: The text of 2011, without later amendments.
summary: >
  It is a crime to call in public for hatred or violence against a group, or someone in it, because of race,
  colour, descent, national or ethnic origin, religion, gender, gender identity, sexual orientation,
  disability or any other trait.
included: [race, colour, ethnicity, nationality, religion, gender, sexual_orientation, disability,
           group_characteristic, stereotype, slur, hate, violence, group_insult]
excluded: [discrimination]
catch_all: true
