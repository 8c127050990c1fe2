# The summary is model-written. The decomposition is that of Bunovska 2026, Table 1, but for language and
# class, which are left to the catch-all.
source: Reddit's rule on hate, https://support.reddithelp.com/hc/en-us/articles/360045715951
summary: >
  Nobody may promote hate or incite violence against a marginalised or vulnerable group. Such groups can be
  marked by race, colour, ethnicity, national origin, immigration status, religion, gender, gender identity,
  sexual orientation or disability, among other things. The rule does not shield people who spread hate.
included: [race, colour, ethnicity, nationality, religion, gender, sexual_orientation, disability,
           group_characteristic, stereotype, slur, hate, violence, group_insult]
excluded: [dominant_groups, discrimination]
catch_all: true
