# The public lexicons, pinned by commit and checksum.
empath:
  about: 194 topics and emotions, grown from seed words by embeddings of fiction and checked by a crowd.
  credit: By Fast, Chen and Bernstein 2016 (Empath) and their crowd workers.
  cite: [fast2016empath]
  licence: MIT
  language: en
  layout: rows
  files:
    rows:
      path: Ejhfast/empath-client/3f77509adf4e48a5f90aa991e2169ef23a0393dd/empath/data/categories.tsv
      sha256: 592c6974c183b65b56248628316631f938c29c2ab90334022cdbfdcda45ef1f7

hebrew-abusive:
  about: Abusive Hebrew words in nine categories of target. It holds slurs.
  credit: Compiled by the authors of NataliaVanetik/HebrewOffensiveLanguageByTaxonomy.
  cite: [liebeskind2023taxonomy]
  licence: CC0
  language: he
  layout: columns
  rename: {"profane(religion)": profane, "physical/mental disabilities (ableism)": ableism, ideoligism: ideologism}
  files:
    columns:
      path: NataliaVanetik/HebrewOffensiveLanguageByTaxonomy/7125b676758f3d30f947c0055a392ad61f3ece8e/Hebrew-abusive_words_by_category.xlsx
      sha256: 8e2a45b32b273a57ac1ea2801a10882459c1428a4e83ae2f2ef7e0f28fe68cf9

hebrew-psychological:
  about: 73 lists of emotions, valence and ways of speaking, made for psychotherapy transcripts.
  credit: By Shapira et al. 2021 (Hebrew Psychological Lexicons).
  cite: [shapira2021lexicons]
  licence: CC BY-SA 4.0
  language: he
  layout: files
  files:
    datadrivensupervised_wellbeing_clinical:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/DataDrivenSupervised_WellBeing_Clinical.txt
      sha256: f5c452cd7b77f254af433900dbd05f51c016424fc24c0b921f57b9fc0c0bad35
    datadrivensupervised_wellbeing_nonclinical:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/DataDrivenSupervised_WellBeing_NonClinical.txt
      sha256: ddd040a12bf345b4969f24118c3103e1fb37f7dd43e135812c8da30c80c87b8c
    depressivecharacteristics_but:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/DepressiveCharacteristics_But.txt
      sha256: a5d8fe45508bd1285f1de4ccbd5f17455f40c356a647ded4e8a121cc25166294
    depressivecharacteristics_cursing:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/DepressiveCharacteristics_Cursing.txt
      sha256: 58b87f2310085971172e17af0c5ded1bddc0632d79d3129bd51743919399bb3a
    depressivecharacteristics_direct:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/DepressiveCharacteristics_Direct.txt
      sha256: 2c77b3d85fdbe1aa29694137220952d690f64f2687ef8d879b1654eaeaedf087
    depressivecharacteristics_i:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/DepressiveCharacteristics_I.txt
      sha256: 01a29d319842338162fb3f0275e5d094fa27f40f135896d4fadf04fcd881ed20
    depressivecharacteristics_indecision:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/DepressiveCharacteristics_Indecision.txt
      sha256: d9dd457ce0430f931a886556d003cb6fedc5bcf50bd981e68c74a337e357cdca
    depressivecharacteristics_knowing:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/DepressiveCharacteristics_Knowing.txt
      sha256: cf2f97a726b3f4a2568e85e4e2081c3f1fc63e7b30d0b7d2d63647d71d36e8e7
    depressivecharacteristics_meaning:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/DepressiveCharacteristics_Meaning.txt
      sha256: 06db3ff283eab81c80f4ab19a28059ac1f44a9b6fe58482e9e27b072d596da88
    depressivecharacteristics_negation:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/DepressiveCharacteristics_Negation.txt
      sha256: e3d1c989e93ded540dc128a6922893ce353fbec98ae1b8a930fd5a770d0b0457
    depressivecharacteristics_nonfluenciesahem:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/DepressiveCharacteristics_NonFluenciesAhEm.txt
      sha256: 0219004b745bbb7902e7e6d4a862e039486a4cc36b2d84705be6c817c925a55d
    depressivecharacteristics_nonfluencieslike:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/DepressiveCharacteristics_NonFluenciesLike.txt
      sha256: 0c9e010583f97a3335f1454886d694b6b1b0a9747401df157cb53f5c915c1eb8
    depressivecharacteristics_ok:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/DepressiveCharacteristics_OK.txt
      sha256: c9cee8e40f00d4374ded2f4b2124786cda25d7804abe1bd55c669ab573d79b5d
    depressivecharacteristics_tentativeness:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/DepressiveCharacteristics_Tentativeness.txt
      sha256: 9b61e03238d418f4d37902746c36e719d6e22fba50ef1268aa2bd73f588599ac
    depressivecharacteristics_total:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/DepressiveCharacteristics_Total.txt
      sha256: 3cab3aac217760f8ab31969f37b4f57bdb573b8e1c832703f3d0bb00507920c1
    depressivecharacteristics_unknownword:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/DepressiveCharacteristics_UnknownWord.txt
      sha256: 780f50e7c68866df45101869bc4c708dfe54cae4e5563961a7fb1cceed03eeac
    emotionalvariety_amused:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/EmotionalVariety_Amused.txt
      sha256: c2e4111eb12848fd0adde7949c9956b04ce1acebb07afbd5b34fc8e483e45c20
    emotionalvariety_anger:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/EmotionalVariety_Anger.txt
      sha256: c3d3de0b6136531c27a98526b493e62f3c83cddbe273344c3e32e2733d3e0810
    emotionalvariety_anticipation:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/EmotionalVariety_Anticipation.txt
      sha256: 46e6aeb3185ac580e7b0c9d577564344595672d80db6bd7fc4032f1ee3c3b0ae
    emotionalvariety_anxiety:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/EmotionalVariety_Anxiety.txt
      sha256: 8add9da7af38f128e712dcc27873829312193a335956349baa6d55a534f20024
    emotionalvariety_ashamed:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/EmotionalVariety_Ashamed.txt
      sha256: 70de9534eee9d4012bb2a2c0029e0abc62a981ea56873c46dab6376b79e18eec
    emotionalvariety_calm:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/EmotionalVariety_Calm.txt
      sha256: da7e69edddf7c701506980a8263a3a76f2d8c91d599d5e88427a0e6acf236616
    emotionalvariety_confusion:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/EmotionalVariety_Confusion.txt
      sha256: 3c008d9e60bf94bc4bf2831d67a32e78fbaeda26be37164f434a4bfc57e10cc7
    emotionalvariety_contentment:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/EmotionalVariety_Contentment.txt
      sha256: 3b5c8a9a75e8b42ce2a6fb66058b361132eb01f183aa0ee8fb1ee86cd2e58399
    emotionalvariety_disgust:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/EmotionalVariety_Disgust.txt
      sha256: d5218d12fd17aaaafc84a8e681442dbfbbb4d2706b274a8f20950c9857a7ad0e
    emotionalvariety_enthusiastic:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/EmotionalVariety_Enthusiastic.txt
      sha256: 0f401b5cd9af1ea156972c15835919054240a6ef32ce11b28cf319e663754c4b
    emotionalvariety_fatigue:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/EmotionalVariety_Fatigue.txt
      sha256: cf3db147af88d73def23068f0a683b6e82bd16b16533c6c93ea996a9a7fb19ad
    emotionalvariety_guilty:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/EmotionalVariety_Guilty.txt
      sha256: e60af1c9d3b90981aa15de7495ae465673d0a282e3525db9f5800f50567d3abf
    emotionalvariety_hostile:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/EmotionalVariety_Hostile.txt
      sha256: 18818d3721dd6b1b09daf67e930ec442596f397db864d078bd35347eda742036
    emotionalvariety_interested:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/EmotionalVariety_Interested.txt
      sha256: f4ca78f04ee481b93ce9155f4b6e412ad3c2a17635a3ce7a79acbf838636b022
    emotionalvariety_joy:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/EmotionalVariety_Joy.txt
      sha256: d68a9d7fa7f6a3c5eba78aa535f1625ca4df843e60f423a6a34835584ff1b7b4
    emotionalvariety_nervous:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/EmotionalVariety_Nervous.txt
      sha256: 09f2f0c11f476214413fbf920b716ee1a106fdea88abafc7270a4c001ac5273c
    emotionalvariety_notamused:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/EmotionalVariety_NotAmused.txt
      sha256: 31f83c7c96563776b6aa3538641f8e38306b22c50f9d2b61c65283af4a57302f
    emotionalvariety_notanger:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/EmotionalVariety_NotAnger.txt
      sha256: 5e81600f92f8eefb807f72d6eb43a762277d80a17fbfd2c6eb3adc5a7090d2aa
    emotionalvariety_notanticipation:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/EmotionalVariety_NotAnticipation.txt
      sha256: 06cf9d59510cc207d0cb921fd8d4316b12d50b5aaa10016e136ff2fee4305d7c
    emotionalvariety_notanxiety:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/EmotionalVariety_NotAnxiety.txt
      sha256: 2798624683a5eae7b682a7cb357eda1997d3a25871773bc9faa2317eb836742a
    emotionalvariety_notashamed:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/EmotionalVariety_NotAshamed.txt
      sha256: 03ea3fbaab46c780ef300dc09ae434cd2532a49d61feb573f2530562eb84a3cf
    emotionalvariety_notcalm:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/EmotionalVariety_NotCalm.txt
      sha256: 30b7fcb31fa4b1b13b68809cd7458e63b9bba4f06cc3ecfe1ba0e7107ac3f209
    emotionalvariety_notconfusion:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/EmotionalVariety_NotConfusion.txt
      sha256: c976d5f210d9f37ae5a606e7ad52e8d59582db10c14d3f68c8c81cbb12c9c284
    emotionalvariety_notcontentment:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/EmotionalVariety_NotContentment.txt
      sha256: 4aa2c974856a9030215144925c6adad9f13a7205a302164d7a4cfdec5425c4fc
    emotionalvariety_notdisgust:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/EmotionalVariety_NotDisgust.txt
      sha256: 3fb6ff322563420452b61b655fceb3d154add278a95a223e876b0817e559ecfd
    emotionalvariety_notenthusiastic:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/EmotionalVariety_NotEnthusiastic.txt
      sha256: 85250a2c0272109bfe8db5aa80a38334f657fc7fd59ce3a658b70d2a6d73c76e
    emotionalvariety_notfatigue:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/EmotionalVariety_NotFatigue.txt
      sha256: bb1166c5435690c785fdf45af0baed434d83b2e15e616cddc9b4e517a974d825
    emotionalvariety_notguilty:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/EmotionalVariety_NotGuilty.txt
      sha256: d7aabbe5f3d5ac14dd7c109240003953868ce9f79ae2481081457156f0b22dc7
    emotionalvariety_nothostile:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/EmotionalVariety_NotHostile.txt
      sha256: 5875445fc763c4f4846fc92e59e5926960ee8921db272d64b5392254beec0aff
    emotionalvariety_notinterested:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/EmotionalVariety_NotInterested.txt
      sha256: 2c1709f7b5e3379da8e356b419ac68a20dd4fbaf058e9f72bab4195088efdbd2
    emotionalvariety_notjoy:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/EmotionalVariety_NotJoy.txt
      sha256: 79435af67bc1209e07dcbe050417923f76534eb4a690215cca0c508a336fa993
    emotionalvariety_notnervous:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/EmotionalVariety_NotNervous.txt
      sha256: 715287f5512e4879b124372001c949db0b8ac39f142919809f2a11022203122b
    emotionalvariety_notproud:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/EmotionalVariety_NotProud.txt
      sha256: 1a2d58637e957878b5aef00a4ac29668676727695d4bcaede994fb06d8048a9f
    emotionalvariety_notsad:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/EmotionalVariety_NotSad.txt
      sha256: 22bd9d3daeaa03cfd9884ee22254e2a24a74053204c248add6e18aa50e676add
    emotionalvariety_notsurprise:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/EmotionalVariety_NotSurprise.txt
      sha256: d96abeb18897194d10da299ce515a04c217ae1bc9c9cdbae783ecab666fc91b5
    emotionalvariety_nottrust:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/EmotionalVariety_NotTrust.txt
      sha256: e6af1164f1cd138fd402b885e3093d3c8754db0f6d93327ec9c033e49412437d
    emotionalvariety_notvigor:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/EmotionalVariety_NotVigor.txt
      sha256: 3d311ab0b31ad98545aaeb9a653002a3e33ac3958ec50ff01927b1165d2aa525
    emotionalvariety_proud:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/EmotionalVariety_Proud.txt
      sha256: 0a833875c6f227875cf5667b40bfed29e997206c8105bc7d0fb2713087acfe35
    emotionalvariety_sad:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/EmotionalVariety_Sad.txt
      sha256: 61c6e8cc854ebc7ea75a1367d4cbf3699b953d76420b16c606bfe64af8e00140
    emotionalvariety_surprise:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/EmotionalVariety_Surprise.txt
      sha256: 73d41c1f9a997d2c61f5ba14fb1de749d572d49f8c9491fc509ef15a11c3e699
    emotionalvariety_trust:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/EmotionalVariety_Trust.txt
      sha256: 87eceac93b7e58e7deccb2df70850cea13db61190929c865b723346a192aac9a
    emotionalvariety_vigor:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/EmotionalVariety_Vigor.txt
      sha256: b283c3a4c904a63d1790ab940c0ea89b933be2407db8aa45411d299a40aca023
    paralinguistics_body:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/Paralinguistics_Body.txt
      sha256: 7260cb4a75832e27b659068e249cf77ee2e1ef60c9a212154c9072f0f936ca93
    paralinguistics_crying:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/Paralinguistics_Crying.txt
      sha256: 445923d8ce03f5e0448933664979965990999d1713d1721d06ab45d3081fd994
    paralinguistics_hightone:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/Paralinguistics_HighTone.txt
      sha256: ea83616412fb145cc3c6b6f9ae2569ae34c3f4d51af4ba7888cd243f2bdcafb0
    paralinguistics_humming:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/Paralinguistics_Humming.txt
      sha256: 6f821f96debf17d0ec56dbaf38895ab19d8208143bae7e9cd7b50d476224964b
    paralinguistics_imitationtone:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/Paralinguistics_ImitationTone.txt
      sha256: b219dabb49f6996eb40d6182a27ee180128f950b6ef77519d9d62736e14845b9
    paralinguistics_joy:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/Paralinguistics_Joy.txt
      sha256: 2056b817eb70ab7bad983e75fd111b8848208aa2e8780f7aea313f4e9782b9bc
    paralinguistics_lowtone:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/Paralinguistics_LowTone.txt
      sha256: e69518de00f95d5f154b4f473f78262700aa8202512a6838ed18ac8bdaf0d811
    paralinguistics_sarcasm:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/Paralinguistics_Sarcasm.txt
      sha256: 60917b1ee92dc1b8852c189324d437b656b933dce0635542c92c832e39106b68
    paralinguistics_sigh:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/Paralinguistics_Sigh.txt
      sha256: 7f36266f93a1307ccee81be7412f4e44540f0c7ef2b194628209528ad30814cf
    paralinguistics_smirk:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/Paralinguistics_Smirk.txt
      sha256: 7cd9a8d9466b0da3a4c6aefa9f63c1580d9c89d46a90624f8ffd5f42e0a06feb
    paralinguistics_tuttut:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/Paralinguistics_TutTut.txt
      sha256: 47c45ff49060f395d171fc5cc3f2987015c6f61eb33386a6c5573bdcec2d846b
    questions:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/Questions.txt
      sha256: 9d434b9683a65a3b964d34ed8ac95f4a8223aec311b1b2ecd694e5c3bd3ed72a
    stopwords:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/StopWords.txt
      sha256: a8ee5f7822e813ad04c03e397427ada9a7c135d296047910f288861d4f4d8545
    valence_negative:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/Valence_Negative.txt
      sha256: 9c15e69cd41c01760af54dbdf348eb369c919266d3115ad50c07dd328276ea30
    valence_positive:
      path: natalieShapira/HebrewPsychologicalLexicons/cc49e73e97808a7f75eec608f15acf9fc7c4fee0/src/hepsylex/Resources/For documentation purposes/LexiconsCollection_07062021/Valence_Positive.txt
      sha256: 989d5f53e69c126d01e6e120d7fc1c8f4422ee81f7b45b187dc2cc78194e186f
