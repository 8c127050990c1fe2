# The summary is model-written. The decomposition is that of Bunovska 2026, Table 1.
source: Bunovska 2026, built on the Hate Speech Criteria of Khurana et al., https://aclanthology.org/2022.woah-1.17/
summary: >
  A text is hate speech if it picks on people for their race, colour, ethnicity, nationality, religion, sexual
  orientation or disability, points to them by a slur or a trait of the group, and either insults the group or
  incites hatred or violence. Dominant groups count too. Gender, language and class do not, nor do stereotypes
  or calls for discrimination alone, nor words that clearly come from a member of the group.
included: [race, colour, ethnicity, nationality, religion, sexual_orientation, disability, dominant_groups,
           group_characteristic, slur, hate, violence, group_insult]
excluded: [language, class, gender, in_group, stereotype, discrimination]
catch_all: false
