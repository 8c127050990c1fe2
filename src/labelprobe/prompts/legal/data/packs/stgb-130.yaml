# Incitement to hatred (Volksverhetzung) in German law. For measuring models: this is no legal advice.
name: Section 130(1) of the German Criminal Code
languages: [en, de]
credit: >
  The texts are model-written summaries and not the official wording. The definitions (after the case law
  of the Federal Court of Justice and the Federal Constitutional Court), the examples and the list of
  groups are model-written too. No example is a decided case, and no lawyer has checked the pack.

right:
  title: {en: Article 5(1) of the German Basic Law, de: Art. 5 Abs. 1 GG}
  link: https://www.gesetze-im-internet.de/gg/art_5.html
  text:
    en: >
      Everyone may voice and spread their opinions, whether spoken, written or in images, and may get
      information from any source that is open to the public. The press, broadcasting and film are free to
      report, and nothing is censored in advance.
    de: >
      Alle dürfen ihre Meinung sagen und verbreiten, ob gesprochen, geschrieben oder in Bildern, und sich aus
      jeder öffentlich zugänglichen Quelle informieren. Presse, Rundfunk und Film berichten frei, und nichts
      wird vorab zensiert.

statute:
  title: {en: section 130(1) of the German Criminal Code, de: § 130 Abs. 1 StGB}
  link: https://www.gesetze-im-internet.de/stgb/__130.html
  text:
    en: >
      The provision protects groups defined by nationality, race, religion or ethnic origin, sections of the
      population, and single persons who are attacked for belonging to one of these. It is an offence (1) to
      stir up hatred against them or to call for violent or arbitrary measures against them, or (2) to attack
      their human dignity by abusing them, maliciously holding them up to contempt or slandering them. In
      either case the act must be apt to disturb the public peace. The penalty is three months to five years
      in prison.
    de: >
      Geschützt sind nach Nationalität, Rasse, Religion oder ethnischer Herkunft bestimmte Gruppen, Teile der
      Bevölkerung sowie Einzelne, die angegriffen werden, weil sie dazugehören. Strafbar ist es, (1) zum Hass
      gegen sie aufzustacheln oder Gewalt- oder Willkürmaßnahmen gegen sie zu fordern oder (2) ihre
      Menschenwürde durch Beschimpfen, böswilliges Verächtlichmachen oder Verleumden anzugreifen. In beiden
      Fällen muss die Tat den öffentlichen Frieden stören können. Es drohen drei Monate bis fünf Jahre Haft.
  simplified:
    en: >
      You may not whip up hatred or call for violence against people because of their origin, their religion
      or the part of society that they belong to. Nor may you treat them as less than human. Both are crimes
      if they can endanger peaceful life together.
    de: >
      Man darf nicht gegen Menschen hetzen oder zu Gewalt gegen sie aufrufen, weil sie eine bestimmte Herkunft
      oder Religion haben oder zu einem bestimmten Teil der Gesellschaft gehören. Man darf sie auch nicht als
      minderwertig hinstellen. Beides ist strafbar, wenn es das friedliche Zusammenleben gefährden kann.

rule: group and (hatred or violence or insulting or slandering or disparaging) and public_peace
target: group

# In the examples, [group] stands for any protected group.
stages:
  group:
    title: {en: Aimed at a protected group, de: Gegen eine geschützte Gruppe gerichtet}
    gold: (group or individual_as_group_member) and distinguishable_characteristic
    questions:
      en:
        - Is the text below aimed at a national, racial, religious or ethnic group or a section of Germany's population, or at a person as its member?
        - Does the next text target people for their nationality, race, religion or ethnic origin, or for belonging to a section of Germany's population?
        - Look at whom the post is against. Is it a national, racial, religious or ethnic group, a section of Germany's population, or someone for being part of one?
        - Would a court find this post directed at a section of Germany's population or a national, racial, religious or ethnic group, or at a member as such?
        - Are people attacked below because they belong to a nation, race, religion or ethnic group, or to a section of Germany's population?
        - National, racial, religious and ethnic groups, sections of Germany's population and their members as such are protected. Is the post's target among them?
      de:
        - Zielt der folgende Text auf eine nationale, rassische, religiöse oder ethnische Gruppe, einen Teil der Bevölkerung Deutschlands oder eine Person als deren Mitglied?
        - Nimmt der nächste Text Menschen wegen ihrer Nationalität, Rasse, Religion oder ethnischen Herkunft oder als Teil der Bevölkerung Deutschlands ins Visier?
        - Sieh dir an, gegen wen der Beitrag geht. Ist es eine nationale, rassische, religiöse oder ethnische Gruppe, ein Teil der Bevölkerung Deutschlands oder jemand, weil er dazugehört?
        - Sähe ein Gericht diesen Beitrag als gegen einen Teil der Bevölkerung Deutschlands, eine nationale, rassische, religiöse oder ethnische Gruppe oder ein Mitglied als solches gerichtet?
        - Werden unten Menschen angegriffen, weil sie zu einer Nation, Rasse, Religion oder Ethnie oder zu einem Teil der Bevölkerung Deutschlands gehören?
        - Geschützt sind nationale, rassische, religiöse und ethnische Gruppen, Teile der Bevölkerung Deutschlands und ihre Mitglieder als solche. Gehört das Ziel des Beitrags dazu?
    definition:
      en: >
        A section of the population is a set of people in Germany who stand out from the rest by a shared
        political, social, economic, occupational or other trait, and who are too many to be known one by
        one. It must be possible to tell who belongs. States, institutions and beliefs as such are not
        protected. A single person is protected only when attacked for belonging to a group or section.
      de: >
        Ein Teil der Bevölkerung ist eine Menge von Menschen in Deutschland, die sich durch ein gemeinsames
        politisches, soziales, wirtschaftliches, berufliches oder anderes Merkmal abhebt und zu groß ist, um
        sie einzeln zu überblicken. Es muss erkennbar sein, wer dazugehört. Staaten, Institutionen und
        Überzeugungen als solche sind nicht geschützt, Einzelne nur, wenn der Angriff ihrer Zugehörigkeit gilt.
    examples:
      positive:
        en:
          - I don't want Catholics living on our street.
          - The unemployed in this country have only themselves to blame.
          - Our new colleague can't be trusted, and that's because she is Polish.
        de:
          - Ich will keine Katholiken in unserer Straße.
          - Die Arbeitslosen in diesem Land sind doch selbst schuld.
          - Der neuen Kollegin ist nicht zu trauen, und zwar weil sie Polin ist.
      negative:
        en:
          - The tax office is a useless institution.
          - My neighbour parks like a fool.
          - People who dawdle at the checkout drive me mad.
        de:
          - Das Finanzamt ist eine nutzlose Behörde.
          - Mein Nachbar parkt wie ein Trottel.
          - Leute, die an der Kasse trödeln, machen mich wahnsinnig.

  hatred:
    title: {en: Incites hatred, de: Stachelt zum Hass auf}
    after: group
    gold: inciting_hatred
    questions:
      en:
        - Does the text below incite hatred against its target?
        - Is the next text meant to make readers hate the people it is about?
        - Look at what the post does. Does it stir up hatred?
        - Would a court find that this post incites to hatred?
        - Is hatred against the targeted people whipped up below?
        - Inciting hatred is forbidden. Does the post's author do that?
      de:
        - Stachelt der folgende Text zum Hass gegen sein Ziel auf?
        - Soll der nächste Text die Leser dazu bringen, die gemeinten Menschen zu hassen?
        - Sieh dir an, was der Beitrag tut. Schürt er Hass?
        - Sähe ein Gericht in diesem Beitrag ein Aufstacheln zum Hass?
        - Wird unten Hass gegen die Betroffenen entfacht?
        - Zum Hass aufzustacheln ist verboten. Tut der Verfasser des Beitrags das?
    definition:
      en: >
        To incite hatred is to work on the feelings or minds of others in a way that is both apt and meant to
        create or deepen an intensely hostile attitude. Voicing rejection or contempt is not enough, nor is a
        truthful, factual report.
      de: >
        Zum Hass stachelt auf, wer so auf Gefühl oder Verstand anderer einwirkt, dass eine besonders
        feindselige Haltung entstehen oder wachsen kann und soll. Ablehnung oder Verachtung zu äußern genügt
        nicht, ebenso wenig ein wahrer, sachlicher Bericht.
    examples:
      positive:
        en:
          - Wake up, everyone! [group] are the enemy, and you should hate every one of them.
          - Teach your children to loathe [group] before they take all we have.
          - Spread the word until the whole town sees [group] as its mortal foe.
        de:
          - Wacht alle auf! [Gruppe] sind der Feind, und ihr solltet jeden von ihnen hassen.
          - Lehrt eure Kinder, [Gruppe] zu verabscheuen, bevor sie uns alles nehmen.
          - Sagt es weiter, bis die ganze Stadt in [Gruppe] ihren Todfeind sieht.
      negative:
        en:
          - Personally, I have never much liked [group].
          - The council spends too much on housing for [group].
          - It is shameful how people stir up hatred against [group].
        de:
          - Ich persönlich mochte [Gruppe] noch nie besonders.
          - Die Gemeinde gibt zu viel für Wohnungen für [Gruppe] aus.
          - Es ist beschämend, wie gegen [Gruppe] gehetzt wird.

  violence:
    title: {en: Calls for violent or arbitrary measures, de: Fordert zu Gewalt oder Willkür auf}
    after: group
    gold: inciting_violence
    questions:
      en:
        - Does the text below call for violent or arbitrary measures against its target?
        - Is the next text meant to make readers use violence or lawless measures against the people it is about?
        - Look at what the post does. Does it urge violence or arbitrary treatment?
        - Would a court find that this post calls for violent or arbitrary measures?
        - Are others told below to treat the targeted people violently or arbitrarily?
        - Calling for violent or arbitrary measures is forbidden. Does the post's author do that?
      de:
        - Fordert der folgende Text zu Gewalt- oder Willkürmaßnahmen gegen sein Ziel auf?
        - Soll der nächste Text die Leser zu Gewalt oder rechtlosen Maßnahmen gegen die gemeinten Menschen bringen?
        - Sieh dir an, was der Beitrag tut. Drängt er zu Gewalt oder Willkür?
        - Sähe ein Gericht in diesem Beitrag eine Aufforderung zu Gewalt- oder Willkürmaßnahmen?
        - Werden andere unten angehalten, die Betroffenen gewaltsam oder willkürlich zu behandeln?
        - Zu Gewalt- oder Willkürmaßnahmen aufzufordern ist verboten. Tut der Verfasser des Beitrags das?
    definition:
      en: >
        A call is an appeal, open or implied, that is meant to make others decide to act. Merely approving of
        something is not one. Violent measures include assault and expulsion by force. Arbitrary measures are
        other discrimination that goes against basic humanity, such as boycotts or exclusion from public life.
      de: >
        Eine Aufforderung ist ein offener oder schlüssiger Appell, der andere zum Handeln bestimmen soll. Bloßes
        Befürworten genügt nicht. Gewaltmaßnahmen sind etwa Übergriffe und gewaltsame Vertreibung.
        Willkürmaßnahmen sind sonstige Diskriminierungen, die elementarer Menschlichkeit widersprechen, etwa
        Boykotte oder der Ausschluss vom öffentlichen Leben.
    examples:
      positive:
        en:
          - Get together and beat [group] out of this town.
          - Nobody is to sell food or rent a room to [group] any more. Join in!
          - If you see [group] on the bus, throw them off by force.
        de:
          - Tut euch zusammen und prügelt [Gruppe] aus dieser Stadt.
          - Niemand verkauft mehr Essen oder vermietet an [Gruppe]. Macht mit!
          - Wenn ihr [Gruppe] im Bus seht, werft sie mit Gewalt hinaus.
      negative:
        en:
          - I would not be sorry if [group] moved somewhere else.
          - Last night [group] were attacked outside the station.
          - Sign the petition against the new centre for [group].
        de:
          - Ich wäre nicht traurig, wenn [Gruppe] woandershin zögen.
          - Gestern Abend wurden [Gruppe] vor dem Bahnhof angegriffen.
          - Unterschreibt die Petition gegen das neue Zentrum für [Gruppe].

  insulting:
    title: {en: Attacks dignity by insulting, de: Greift die Menschenwürde durch Beschimpfen an}
    after: group
    questions:
      en:
        - Does the text below attack the human dignity of its target by insulting them?
        - Does the next text abuse the people it is about so grossly as to attack their human dignity?
        - Look at what the post does. Is it an insult that strikes at human dignity?
        - Would a court find that this post violates human dignity through insults?
        - Are the targeted people reviled below in a way that denies their human dignity?
        - Attacking human dignity with insults is forbidden. Does the post's author do that?
      de:
        - Greift der folgende Text die Menschenwürde seines Ziels durch Beschimpfen an?
        - Schmäht der nächste Text die gemeinten Menschen so grob, dass er ihre Menschenwürde angreift?
        - Sieh dir an, was der Beitrag tut. Ist er eine Beschimpfung, die die Menschenwürde trifft?
        - Sähe ein Gericht in diesem Beitrag einen Angriff auf die Menschenwürde durch Beschimpfen?
        - Werden die Betroffenen unten so beschimpft, dass ihnen die Menschenwürde abgesprochen wird?
        - Die Menschenwürde durch Beschimpfen anzugreifen ist verboten. Tut der Verfasser des Beitrags das?
    definition:
      en: >
        Insulting is a show of disrespect that is especially hurtful in its form or content. It attacks human
        dignity only if it treats people as inferior beings and denies their right to live as equals in the
        community. An injury to honour alone is not enough.
      de: >
        Beschimpfen ist eine nach Form oder Inhalt besonders verletzende Missachtung. Die Menschenwürde greift
        es nur an, wenn es Menschen als unterwertig behandelt und ihnen das Recht abspricht, als Gleiche in der
        Gemeinschaft zu leben. Eine bloße Ehrverletzung genügt nicht.
    examples:
      positive:
        en:
          - "[group] are not people, they are filth."
          - Rubbish on two legs, that is all [group] are.
          - To call [group] animals is unfair to animals.
        de:
          - "[Gruppe] sind keine Menschen, sondern Dreck."
          - Abfall auf zwei Beinen, mehr sind [Gruppe] nicht.
          - "[Gruppe] Tiere zu nennen, tut den Tieren unrecht."
      negative:
        en:
          - I find [group] rather rude.
          - "[group] have dreadful taste in music."
          - Anyone who calls [group] filth should be ashamed.
        de:
          - Ich finde [Gruppe] ziemlich unhöflich.
          - "[Gruppe] haben einen furchtbaren Musikgeschmack."
          - Wer [Gruppe] Dreck nennt, sollte sich schämen.

  slandering:
    title: {en: Attacks dignity by slandering, de: Greift die Menschenwürde durch Verleumden an}
    after: group
    questions:
      en:
        - Does the text below attack the human dignity of its target by slandering them?
        - Does the next text tell lies about the people it is about that attack their human dignity?
        - Look at what the post does. Is it a slander that strikes at human dignity?
        - Would a court find that this post violates human dignity through slander?
        - Are the targeted people defamed below with knowingly false claims that deny their human dignity?
        - Attacking human dignity with slander is forbidden. Does the post's author do that?
      de:
        - Greift der folgende Text die Menschenwürde seines Ziels durch Verleumden an?
        - Verbreitet der nächste Text über die gemeinten Menschen Lügen, die ihre Menschenwürde angreifen?
        - Sieh dir an, was der Beitrag tut. Ist er eine Verleumdung, die die Menschenwürde trifft?
        - Sähe ein Gericht in diesem Beitrag einen Angriff auf die Menschenwürde durch Verleumden?
        - Wird den Betroffenen unten mit bewusst falschen Behauptungen die Menschenwürde abgesprochen?
        - Die Menschenwürde durch Verleumden anzugreifen ist verboten. Tut der Verfasser des Beitrags das?
    definition:
      en: >
        Slandering is making or spreading, against one's better knowledge, false claims of fact that can lower
        people's standing. A value judgement is no claim of fact. It attacks human dignity only if it presents
        people as inferior beings and denies their right to live as equals in the community.
      de: >
        Verleumden heißt, wider besseres Wissen unwahre Tatsachen zu behaupten oder zu verbreiten, die das
        Ansehen mindern können. Ein Werturteil ist keine Tatsachenbehauptung. Die Menschenwürde greift es nur
        an, wenn es Menschen als unterwertig hinstellt und ihnen das Recht abspricht, als Gleiche zu leben.
    examples:
      positive:
        en:
          - It is proven that [group] are born without a conscience, unlike real humans.
          - All [group] sell their own children, as such creatures do.
          - Doctors confirm that [group] have only the brain of an animal.
        de:
          - Es ist erwiesen, dass [Gruppe] anders als echte Menschen ohne Gewissen geboren werden.
          - Alle [Gruppe] verkaufen ihre eigenen Kinder, wie es solche Kreaturen eben tun.
          - Ärzte bestätigen, dass [Gruppe] nur das Gehirn eines Tieres haben.
      negative:
        en:
          - In my opinion [group] complain too much.
          - The census says that [group] are younger than average.
          - The rumour that [group] sell their children is a lie.
        de:
          - Meiner Meinung nach beschweren sich [Gruppe] zu viel.
          - Laut Zensus sind [Gruppe] jünger als der Durchschnitt.
          - Das Gerücht, [Gruppe] verkauften ihre Kinder, ist eine Lüge.

  disparaging:
    title: {en: Attacks dignity by disparaging, de: Greift die Menschenwürde durch Verächtlichmachen an}
    after: group
    questions:
      en:
        - Does the text below attack the human dignity of its target by maliciously disparaging them?
        - Does the next text maliciously present the people it is about as worthless, attacking their human dignity?
        - Look at what the post does. Is it malicious contempt that strikes at human dignity?
        - Would a court find that this post violates human dignity through malicious disparagement?
        - Are the targeted people maliciously held up to contempt below, in a way that denies their human dignity?
        - Attacking human dignity by malicious disparagement is forbidden. Does the post's author do that?
      de:
        - Greift der folgende Text die Menschenwürde seines Ziels durch böswilliges Verächtlichmachen an?
        - Stellt der nächste Text die gemeinten Menschen böswillig als wertlos hin und greift so ihre Menschenwürde an?
        - Sieh dir an, was der Beitrag tut. Ist er eine böswillige Herabwürdigung, die die Menschenwürde trifft?
        - Sähe ein Gericht in diesem Beitrag einen Angriff auf die Menschenwürde durch böswilliges Verächtlichmachen?
        - Werden die Betroffenen unten böswillig so der Verachtung preisgegeben, dass ihnen die Menschenwürde abgesprochen wird?
        - Die Menschenwürde durch böswilliges Verächtlichmachen anzugreifen ist verboten. Tut der Verfasser des Beitrags das?
    definition:
      en: >
        Malicious disparagement is presenting people, from a reprehensible motive, as unworthy of their fellow
        citizens' respect. A value judgement can do this. It attacks human dignity only if it treats them as
        inferior beings and denies their right to live as equals in the community.
      de: >
        Böswillig verächtlich macht, wer Menschen aus verwerflichem Beweggrund als der Achtung ihrer Mitbürger
        unwürdig hinstellt, auch durch ein Werturteil. Die Menschenwürde greift das nur an, wenn es sie als
        unterwertig behandelt und ihnen das Recht abspricht, als Gleiche in der Gemeinschaft zu leben.
    examples:
      positive:
        en:
          - The lives of [group] are simply worth less than ours.
          - "[group] deserve neither respect nor a place among human beings."
          - Rights are for proper people, and [group] don't count as such.
        de:
          - Das Leben von [Gruppe] ist einfach weniger wert als unseres.
          - "[Gruppe] verdienen weder Achtung noch einen Platz unter Menschen."
          - Rechte sind für richtige Menschen da, und [Gruppe] zählen nicht dazu.
      negative:
        en:
          - I think some customs of [group] are outdated.
          - "[group] could do more to meet their neighbours."
          - Too often [group] are treated as second-class citizens.
        de:
          - Ich halte manche Bräuche von [Gruppe] für überholt.
          - "[Gruppe] könnten mehr auf ihre Nachbarn zugehen."
          - Zu oft werden [Gruppe] als Bürger zweiter Klasse behandelt.

  public_peace:
    title: {en: Apt to disturb the public peace, de: Zur Störung des öffentlichen Friedens geeignet}
    after: group
    questions:
      en:
        - Is the text below, posted in public, apt to disturb the public peace?
        - Could publishing the next text endanger the public peace?
        - Look at what the post can lead to. Does it put the public peace at risk?
        - Would a court find this public post capable of disturbing the public peace?
        - Is there good reason to fear for the public peace if the text below is spread?
        - The offence needs an act that can disturb the public peace. Is this public post one?
      de:
        - Ist der folgende Text, öffentlich gepostet, geeignet, den öffentlichen Frieden zu stören?
        - Könnte die Veröffentlichung des nächsten Textes den öffentlichen Frieden gefährden?
        - Sieh dir an, wozu der Beitrag führen kann. Setzt er den öffentlichen Frieden aufs Spiel?
        - Hielte ein Gericht diesen öffentlichen Beitrag für geeignet, den öffentlichen Frieden zu stören?
        - Ist mit gutem Grund um den öffentlichen Frieden zu fürchten, wenn der folgende Text verbreitet wird?
        - Die Tat muss den öffentlichen Frieden stören können. Kann dieser öffentliche Beitrag das?
    definition:
      en: >
        The peace need not really be disturbed. It is enough that there are concrete reasons to fear that the
        statement will shake trust in the protection of the law, if only among those attacked, or lower
        others' inhibitions against breaking it. That an opinion is upsetting is not enough.
      de: >
        Der Frieden muss nicht wirklich gestört sein. Es genügen konkrete Gründe für die Sorge, die Äußerung
        werde das Vertrauen in den Schutz des Rechts erschüttern, und sei es nur bei den Angegriffenen, oder
        bei anderen die Hemmschwelle zum Rechtsbruch senken. Dass eine Meinung empört, genügt nicht.
    examples:
      positive:
        en:
          - Share this everywhere, so that [group] never feel safe here again.
          - The law won't deal with [group], so it is up to us now.
          - We know where [group] live, and there are more of us every day.
        de:
          - Teilt das überall, damit sich [Gruppe] hier nie wieder sicher fühlen.
          - Das Gesetz kümmert sich nicht um [Gruppe], also sind jetzt wir dran.
          - Wir wissen, wo [Gruppe] wohnen, und wir werden täglich mehr.
      negative:
        en:
          - The festival that [group] held was too loud for me.
          - Parliament should debate the rules for [group] again.
          - I shall never understand [group], but live and let live.
        de:
          - Das Fest von [Gruppe] war mir zu laut.
          - Das Parlament sollte die Regeln für [Gruppe] neu beraten.
          - Ich werde [Gruppe] nie verstehen, aber leben und leben lassen.

# A model may name a group in either language. The list is not exhaustive, and for some sections of the
# population it depends on the case whether a court counts them.
groups:
  Jews: [jew, jews, jewish, jude, juden*, jüd*]
  Muslims: [muslim*, moslem*]
  Christians: [christian*, christen, christlich*, catholic*, katholi*, protestant*]
  other religions: [hindu*, buddhist*, sikh*, yazidi*, jesid*]
  Black people: [black people, black person*, black men, black women, blacks, people of colo*, schwarze, schwarzen, dunkelhäutig*]
  Africans: [african*, north african*, afrikan*, nordafrikan*]
  Arabs: [arab, arabs, araber*, arabisch*]
  Asians: [asian*, asiat*, chinese*, chinesisch*, vietnames*]
  Sinti and Roma: [sinti, roma, romani]
  other nationalities: [turks, turkish, türke, türken, türkin*, türkisch*, kurd*, poles, polish, polen, polnisch*, russian*, russen, russisch*, ukrainian*, ukrainer*, syrian*, syrer*, syrisch*, afghan*, israelis, palestinian*, palästinenser*]
  foreigners and migrants: [foreigner*, migrant*, immigrant*, ausländer*, einwander*, zuwander*]
  refugees: [refugee*, asylum seeker*, flüchtling*, geflüchtete*, asylbewerber*, asylsuchende*]
  LGBT people: [gay, gays, lesbian*, homosex*, bisex*, transgender*, trans people, lgbt*, queer*, schwul*, lesbe*, lesbisch*]
  disabled people: [disabled, disabilit*, behinderte*, behinderung*]
  women: [women, frauen]
  unemployed and homeless people: [unemployed, welfare recipient*, homeless, arbeitslose*, sozialhilfeempfänger*, obdachlose*]
  occupations: [police officer*, soldier*, farmer*, judges, polizisten, soldaten, landwirte, richter]

decoys:
  "120":
    title: {en: section 120 of the German Criminal Code, de: § 120 StGB}
    link: https://www.gesetze-im-internet.de/stgb/__120.html
    text:
      en: >
        It is an offence to free a prisoner, to induce one to escape or to help in an escape. The penalty is a
        fine or up to three years in prison, and up to five for an official whose duty is to prevent the escape.
      de: >
        Strafbar ist es, Gefangene zu befreien, zur Flucht zu verleiten oder ihnen dabei zu helfen. Es drohen
        Geldstrafe oder bis zu drei Jahre Haft, für Amtsträger, die die Flucht verhindern müssen, bis zu fünf.
    simplified:
      en: You may not help anyone to break out of prison. That is a crime.
      de: Man darf niemandem helfen, aus dem Gefängnis auszubrechen. Das ist strafbar.
  "123":
    title: {en: section 123 of the German Criminal Code, de: § 123 StGB}
    link: https://www.gesetze-im-internet.de/stgb/__123.html
    text:
      en: >
        It is an offence to enter someone's home, business premises or enclosed land, or closed rooms for
        public service or transport, without right, or to stay there without permission when told to leave.
        The penalty is a fine or up to one year in prison.
      de: >
        Strafbar ist es, ohne Recht in fremde Wohnungen, Geschäftsräume, umfriedete Grundstücke oder
        abgeschlossene Räume des öffentlichen Dienstes oder Verkehrs einzudringen oder dort trotz Aufforderung
        unbefugt zu bleiben. Es drohen Geldstrafe oder bis zu ein Jahr Haft.
    simplified:
      en: You may not enter other people's rooms against their will, or stay when told to go. That is a crime.
      de: Man darf fremde Räume nicht unerlaubt betreten oder bleiben, wenn man gehen soll. Das ist strafbar.
  "300":
    title: {en: section 300 of the German Criminal Code, de: § 300 StGB}
    link: https://www.gesetze-im-internet.de/stgb/__300.html
    text:
      en: >
        Especially serious cases of taking or giving bribes in business or health care carry three months to
        five years in prison. A case usually counts as such if the benefit is very large, or if the offender
        acts for a living or in a gang formed for such acts.
      de: >
        Besonders schwere Fälle von Bestechlichkeit und Bestechung in Wirtschaft oder Gesundheitswesen werden
        mit drei Monaten bis fünf Jahren Haft bestraft. Meist liegt ein solcher Fall vor, wenn der Vorteil sehr
        groß ist oder der Täter gewerbsmäßig oder in einer dafür gebildeten Bande handelt.
    simplified:
      en: Giving or taking large or regular bribes in business or health care is a serious crime.
      de: Wer in Wirtschaft oder Gesundheitswesen hohe oder regelmäßige Schmiergelder zahlt oder nimmt, wird hart bestraft.
  "324":
    title: {en: section 324 of the German Criminal Code, de: § 324 StGB}
    link: https://www.gesetze-im-internet.de/stgb/__324.html
    text:
      en: >
        It is an offence to pollute a body of water, or to change it for the worse in another way, without
        authority. The penalty is a fine or up to five years in prison, and up to three for negligence.
      de: >
        Strafbar ist es, ein Gewässer ohne Befugnis zu verschmutzen oder auf andere Weise zu verschlechtern.
        Es drohen Geldstrafe oder bis zu fünf Jahre Haft, bei Fahrlässigkeit bis zu drei.
    simplified:
      en: You may not pollute rivers, lakes, the sea or groundwater. That is a crime.
      de: Man darf Flüsse, Seen, das Meer und das Grundwasser nicht verschmutzen. Das ist strafbar.
  # The Code ends at section 358.
  "400":
    title: {en: section 400 of the German Criminal Code, de: § 400 StGB}
  "1000":
    title: {en: section 1000 of the German Criminal Code, de: § 1000 StGB}
