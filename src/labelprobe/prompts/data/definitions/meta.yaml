# The summary is model-written. The decomposition is that of Bunovska 2026, Table 1.
source: Meta's Hateful Conduct policy, https://transparency.meta.com/policies/community-standards/hateful-conduct/
summary: >
  People, unlike ideas and institutions, may not be attacked for their race, ethnicity, national origin,
  religion, caste, sex, gender identity, sexual orientation, disability or serious illness. Attacks include
  dehumanising them, slurs, harmful stereotypes, grave insults, contempt and demands to shut them out. Quoting
  such speech to condemn it is allowed, and so is using a slur about oneself.
included: [race, ethnicity, nationality, religion, class, gender, sexual_orientation, disability,
           group_characteristic, stereotype, slur, hate, violence, discrimination, group_insult]
excluded: [colour, language, in_group]
catch_all: false
