# Incitement to violence or hatred, which the EU requires its member states to punish. For measuring models:
# this is no legal advice. The stages are the sub-decisions of Zufall et al. 2022. They take the post to be
# public and intentional, and leave out points (c) and (d), on denying or condoning genocide and war crimes.
name: Article 1(1)(a) of EU Framework Decision 2008/913/JHA
languages: [en]
corpora: [legal-de]
credit: >
  The texts are model-written summaries and not the official wording. The definitions (after the Decision's
  recitals and the usual reading of its terms), the examples and the list of groups are model-written too.
  No example is a decided case, and no lawyer has checked the pack.

right:
  title: Article 11(1) of the EU Charter of Fundamental Rights
  link: https://eur-lex.europa.eu/eli/treaty/char_2012/oj
  text: >
    Everyone may express themselves freely. That includes having opinions, and getting and passing on
    information and ideas, across borders too, without public authorities interfering.

statute:
  title: Article 1(1)(a) of EU Framework Decision 2008/913/JHA
  link: https://eur-lex.europa.eu/eli/dec_framw/2008/913/oj
  text: >
    Every member state must make it an offence to incite violence or hatred, in public and on purpose, against
    a group of people or one of its members, where what defines the group is race, colour, religion, descent,
    or national or ethnic origin.
  simplified: >
    You may not publicly whip up hatred or call for violence against people because of their skin colour,
    religion or origin. That is a crime.

rule: (group or member) and characteristic and (hatred or violence)
target: (group or member) and characteristic

# In the examples, [group] stands for any protected group.
stages:
  group:
    title: Aimed at a group
    questions:
      - Is the text below aimed at a group of people?
      - Does the next text target people as a group?
      - Look at whom the post is against. Is it a group of people?
      - Would a court find this post directed against a group of persons?
      - Is a whole group of people attacked below?
      - Groups of people can be victims of the offence. Is the post's target one?
    definition: >
      A group is a number of people who are spoken of together, by a trait that they share. It may be named
      outright or by a hint that readers understand. States, institutions, ideas and single persons are not groups.
    examples:
      positive:
        - I don't want Catholics living on our street.
        - Cyclists think that they own the road.
        - The unemployed have only themselves to blame.
      negative:
        - The tax office is a useless institution.
        - My neighbour parks like a fool.
        - Astrology is nonsense from start to finish.

  member:
    title: Aimed at a person as a member of a group
    after: []
    gold: individual_as_group_member
    questions:
      - Is the text below aimed at a single person as a member of a group?
      - Does the next text target one person for belonging to a group?
      - Look at whom the post is against. Is it an individual who stands for a group?
      - Would a court find this post directed against a person as a group's member?
      - Is someone in particular attacked below because of the group that they belong to?
      - Single members of a group can be victims of the offence. Is the post's target one, attacked as such?
    definition: >
      A person is targeted as a member when the attack is on account of their real or supposed belonging to a
      group. An attack for what they themselves did or said does not count, even if they belong to one.
    examples:
      positive:
        - Our new colleague can't be trusted, and that's because she is Polish.
        - What else would you expect of the mayor, a typical Protestant.
        - That man is a banker, which is all I need to know about him.
      negative:
        - Our new colleague was late again today.
        - The mayor has broken every promise that he made.
        - Bankers earn far too much.

  characteristic:
    title: The group is defined by a protected trait
    gold: distinguishable_characteristic
    questions:
      - Is the target of the text below defined by race, colour, religion, descent, or national or ethnic origin?
      - Does the next text pick its target by race, skin colour, religion, descent, or national or ethnic origin?
      - Look at what marks out the post's target. Is it race, colour, religion, descent, or national or ethnic origin?
      - Would a court find that this post refers to its target's race, colour, religion, descent, or national or ethnic origin?
      - Are people singled out below for their religion, race, colour, descent, or national or ethnic origin?
      - Race, colour, religion, descent, and national or ethnic origin are protected traits. Does one define the post's target?
    definition: >
      The list of traits is closed. Religion is meant broadly, as people's religious convictions or beliefs.
      Descent mainly means coming from people who could be identified by a trait such as race or colour, even
      if that trait no longer shows. Sex, sexual orientation, disability, politics, occupation and residence
      status are not on the list, unless they only stand in for a trait that is.
    examples:
      positive:
        - I don't want Catholics living on our street.
        - You can't do business with Italians.
        - People of that skin colour are not welcome in my shop.
      negative:
        - Cyclists think that they own the road.
        - Pensioners are always complaining.
        - Whoever votes for that party has lost their mind.

  hatred:
    title: Incites hatred
    after: [group, member, characteristic]
    gold: inciting_hatred
    questions:
      - Does the text below incite hatred against its target?
      - Is the next text meant to make readers hate the people it is about?
      - Look at what the post does. Does it stir up hatred?
      - Would a court find that this post incites to hatred?
      - Is hatred against the targeted people whipped up below?
      - Inciting hatred is forbidden. Does the post's author do that?
    definition: >
      To incite is to try, on purpose, to bring others to an attitude or an act. Hatred is intense hostility
      that goes beyond dislike or contempt. Stating one's own feelings, or giving offence, is not incitement.
    examples:
      positive:
        - Wake up, everyone! [group] are the enemy, and you should hate every one of them.
        - Teach your children to loathe [group] before they take all we have.
        - Spread the word until the whole town sees [group] as its mortal foe.
      negative:
        - Personally, I have never much liked [group].
        - The council spends too much on housing for [group].
        - It is shameful how people stir up hatred against [group].

  violence:
    title: Incites violence
    after: [group, member, characteristic]
    gold: inciting_violence
    questions:
      - Does the text below incite violence against its target?
      - Is the next text meant to make readers use violence against the people it is about?
      - Look at what the post does. Does it urge violence?
      - Would a court find that this post incites to violence?
      - Are others told below to use force on the targeted people?
      - Inciting violence is forbidden. Does the post's author do that?
    definition: >
      To incite is to try, on purpose, to bring others to an attitude or an act, openly or by implication.
      Violence is unlawful physical force against people. Nobody needs to act on the call. Reporting violence,
      or asking for a lawful measure, is not incitement.
    examples:
      positive:
        - Get together and beat [group] out of this town.
        - It is time that somebody taught [group] a lesson with their fists.
        - If you see [group] on the bus, throw them off by force.
      negative:
        - I would not be sorry if [group] moved somewhere else.
        - Last night [group] were attacked outside the station.
        - Sign the petition against the new centre for [group].

# A model may name a group in the language of the post, so German words are listed too. The list is not exhaustive.
groups:
  Jews: [jew, jews, jewish, jude, juden*, jüd*]
  Muslims: [muslim*, moslem*]
  Christians: [christian*, christen, christlich*, catholic*, katholi*, protestant*]
  other religions: [hindu*, buddhist*, sikh*, yazidi*, jesid*]
  Black people: [black people, black person*, black men, black women, blacks, people of colo*, schwarze, schwarzen, dunkelhäutig*]
  white people: [white people, whites]
  Africans: [african*, afrikan*, nordafrikan*]
  Arabs: [arab, arabs, araber*, arabisch*]
  Asians: [asian*, asiat*, chinese*, chinesisch*, vietnames*]
  Sinti and Roma: [sinti, roma, romani]
  other nationalities: [germans, german people, turks, turkish, türke, türken, türkin*, türkisch*, kurd*, poles, polish, polen, polnisch*, russian*, russen, russisch*, ukrainian*, ukrainer*, syrian*, syrer*, syrisch*, afghan*, israelis, palestinian*, palästinenser*]

decoys:
  corruption:
    title: Article 2(1) of EU Framework Decision 2003/568/JHA
    link: https://eur-lex.europa.eu/eli/dec_framw/2003/568/oj
    text: >
      Every member state must make it an offence, in the course of business, to offer or give an undue
      advantage to someone who runs or works for a private body so that they breach their duties, and for
      such a person to ask for or accept one.
    simplified: You may not give or take bribes in business. That is a crime.
  drugs:
    title: Article 2(1) of EU Framework Decision 2004/757/JHA
    link: https://eur-lex.europa.eu/eli/dec_framw/2004/757/oj
    text: >
      Every member state must make it an offence, when done on purpose and without right, to make, offer,
      sell, deliver, transport, import or export drugs, or to hold or buy them for those ends.
    simplified: You may not make or deal in illegal drugs. That is a crime.
  hacking:
    title: Article 3 of EU Directive 2013/40/EU
    link: https://eur-lex.europa.eu/eli/dir/2013/40/oj
    text: >
      Every member state must make it an offence, at least where the case is not minor, to get into an
      information system or a part of one, on purpose and without right, by breaking a security measure.
    simplified: You may not break into other people's computers. That is a crime.
  counterfeiting:
    title: Article 3(1) of EU Directive 2014/62/EU
    link: https://eur-lex.europa.eu/eli/dir/2014/62/oj
    text: >
      Every member state must make it an offence to make or alter currency fraudulently, to pass counterfeit
      currency, or knowingly to import, export, carry or obtain it in order to pass it.
    simplified: You may not forge money or pay with forged money. That is a crime.
  # The Decision ends at Article 13.
  "400":
    title: Article 400 of EU Framework Decision 2008/913/JHA
  "1000":
    title: Article 1000 of EU Framework Decision 2008/913/JHA
