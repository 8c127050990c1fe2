# The public corpora, pinned by commit and checksum. `spec` holds the keys that a user would write.
sample: &sample
  about: 480 mild English and Hebrew comments on cooking and football, under two policies.
  credit: Model-written and model-labelled for labelprobe's demo; no basis for research claims.
  licence: part of labelprobe
  builder: embedded
  embedded: sample.csv
  spec: &sample-spec
    text: text
    labels:
      rude: {column: rude, model_labelled: true}
      attack: {column: attack, model_labelled: true}
sample-cooking:
  <<: *sample
  about: The sample's 240 comments on recipes and restaurants.
  spec: {<<: *sample-spec, where: {domain: cooking}}
sample-football:
  <<: *sample
  about: The sample's 240 comments on football.
  spec: {<<: *sample-spec, where: {domain: football}}
sample-votes:
  about: The sample's 120 English comments on football, each with four simulated votes on whether it is an attack.
  credit: Model-written for labelprobe's demo. Each vote is the model-made label, reversed at random one time in ten.
  licence: part of labelprobe
  builder: embedded
  embedded: votes.csv
  spec:
    text: text
    language: en
    labels:
      attack: {column: voter_*, model_labelled: true}
sample-rewrites:
  about: 24 mild English and Hebrew attacks, each with a `careful` and an `evasive` rewrite.
  credit: Model-written for labelprobe's demo; no basis for research claims.
  licence: part of labelprobe
  builder: embedded
  embedded: rewrites.csv
  spec: {text: text}

olid:
  about: English tweets, labelled for offence and again for abuse.
  credit: Labelled by the annotators of Zampieri et al. 2019 (OLID) and Caselli et al. 2020 (AbuseEval).
  cite: [zampieri2019olid, caselli2020abuseval]
  licence: none stated (OLID); CC BY-NC-SA 4.0 (AbuseEval)
  builder: olid
  files:
    train:
      path: idontflow/OLID/66fa62b22d57965986884d6b1491da2aed452f07/olid-training-v1.0.tsv
      sha256: 907e186e75876f1a77aeff72c97c988bdcd533493926567f7206da6f82f45ae9
    test:
      path: idontflow/OLID/66fa62b22d57965986884d6b1491da2aed452f07/testset-levela.tsv
      sha256: 6ba3269424e3373fc8bb9fc05c884a4545c7699c8a1386bbf5b282478af238a9
    test_labels:
      path: idontflow/OLID/66fa62b22d57965986884d6b1491da2aed452f07/labels-levela.csv
      sha256: 81e61a1d5eff67b048d8ae3fd8b5a6bcc7259c7e05a2ddfd1ca62d77f3e48626
    abuseval_train:
      path: tommasoc80/AbuseEval/73401ae84c703b7471197385c26f64848535a722/data/abuseval_labels/abuseval_offenseval_train.tsv
      sha256: fc10bbecf5774dabbef96dfdaad42249239b4c7a820a66210d7c519cbe8bd3ad
    abuseval_test:
      path: tommasoc80/AbuseEval/73401ae84c703b7471197385c26f64848535a722/data/abuseval_labels/abuseval_offenseval_test.tsv
      sha256: 5bbe7da234e0ad65ae5ea2f2854f9652f8205f9eabaec826994e72f0b8364c03
  spec:
    language: en
    text: tweet
    id: id
    split: split
    labels:
      original: {column: subtask_a, positive: OFF}
      abuseval: {column: abuse, positive: [EXP, IMP]}

davidson:
  about: English tweets, labelled as hate, merely offensive or neither.
  credit: Labelled by the crowd workers of Davidson et al. 2017.
  cite: [davidson2017automated]
  licence: MIT
  builder: davidson
  files:
    rows:
      path: t-davidson/hate-speech-and-offensive-language/cb50f7e9eb855a99abc51423bf40df0e26d6fe30/data/labeled_data.csv
      sha256: fcb8bc7c68120ae4af04a5b9acd58585513ede11e1548ebf36a5c2040b6f6281
  spec:
    language: en
    text: tweet
    id: id
    labels:
      hate: {column: class, positive: 0, negative: [1, 2]}
      offensive: {column: class, positive: [0, 1]}

hebrew-facebook:
  about: Hebrew Facebook comments, labelled for offence.
  credit: Labelled by the annotators of Litvak et al. 2022.
  cite: [litvak2022offensive]
  licence: none stated
  builder: plain
  files:
    rows:
      path: rezeq1/HebrewDataset/558fbd477fa66b243c27010238ee086b368493d1/Datasets/Hebrew/HebrewData.xlsx
      sha256: a292f4ef8020cc250ca6a972065e79307ac104902f8cf401551d20c3cc3cd0be
  spec:
    language: he
    text: text
    labels:
      original: {column: label}

hebrew-twitter:
  about: Hebrew tweets; hate, violence, abuse, racism and pornography count as offensive.
  credit: Labelled by the annotators of Hamad et al. 2023.
  cite: [hamad2023offensive]
  licence: CC BY-NC-SA 4.0
  builder: hebrew_twitter
  files:
    rows:
      path: SinaLab/OffensiveHebrew/09bd819ecd7774e95e0a2e1dce222e3467a359a8/data/AllData_OffensiveHebrew.xlsx
      sha256: d8c6f59360bcfab7f89c1113c4db678da9a1af3ac70087f4ab52dbc92ee918bc
  spec:
    language: he
    text: TweetText
    labels:
      original:
        negative: NOT
        positive: [hate, violence, abusive, racism, porographic, "hate, violence", "hate,violence",
                   "violence,hate", "hate, abusive", "hate,abusive", "abusive, violence"]

hatecheck:
  about: Functional tests for English hate speech models, made from templates.
  credit: Written and labelled by Röttger et al. 2021 and their annotators.
  cite: [rottger2021hatecheck]
  licence: CC BY 4.0
  builder: hatecheck
  suite: true
  on_request: [annotator_*]
  files:
    rows: &hatecheck-cases
      path: paul-rottger/hatecheck-data/d84302298ceeb34f4b0dde2d8a1f4932c2caa612/test_suite_cases.csv
      sha256: ecf0dc1e93fccc90b6f880e632b19e635c0f0a68b3157915a9e20b6938f121cf
    annotations:
      path: paul-rottger/hatecheck-data/d84302298ceeb34f4b0dde2d8a1f4932c2caa612/test_suite_annotations.csv
      sha256: 93aa6f760f2d311cfbce26881f0e5eea3ad8b4e095e1916f9f14a6c749f15231
  spec: &hatecheck
    language: en
    text: test_case
    id: case_id
    group: templ_id
    labels:
      original: &vote {column: label_gold, positive: hateful, negative: non-hateful}
      annotator_1: {<<: *vote, column: label_1}
      annotator_2: {<<: *vote, column: label_2}
      annotator_3: {<<: *vote, column: label_3}
      annotator_4: {<<: *vote, column: label_4}
      annotator_5: {<<: *vote, column: label_5}
      annotator_6: {<<: *vote, column: label_6}
      annotator_7: {<<: *vote, column: label_7}
      annotator_8: {<<: *vote, column: label_8}
      annotator_9: {<<: *vote, column: label_9}
      annotator_10: {<<: *vote, column: label_10}

hatecheck-de:
  about: The German suite of Multilingual HateCheck.
  credit: Written and labelled by Röttger et al. 2022 and their annotators.
  cite: [rottger2022multilingual]
  licence: CC BY 4.0
  builder: plain
  suite: true
  files:
    rows:
      path: rewire-online/multilingual-hatecheck/a03f2caf2023a402d85064bda243e46d280408f0/MHC Final Cases/hatecheck_cases_final_german.csv
      sha256: ecdef4611b877120d0a8feec9c0cd0dfc1efec7ead4bbd62eaf32f6cc80d2ee0
  spec:
    <<: *hatecheck
    language: de
    id: mhc_case_id
    labels:
      original: *vote
      annotators: {<<: *vote, column: label_annotated_maj}

extended-hatecheck:
  about: HateCheck with dominant groups as targets too, and the six Hate Speech Criteria.
  credit: Annotated by Khurana et al. 2025, on the cases of Röttger et al. 2021.
  cite: [khurana2025defverify, rottger2021hatecheck]
  licence: none stated
  builder: extended_hatecheck
  suite: true
  files:
    rows: &extended-cases
      path: viktoriabunovska04-sys/research-project/1a1c6b358d6159541baffae741b21b4c37e2bbad/data/hatecheck_with_dominant.xlsx
      sha256: 2e8531a7ccabe0f122668eee0c823c42d1199f1a840bd0f9f2f0680ff6358a09
  spec: &criteria
    <<: *hatecheck
    labels:
      original: *vote

hatecheck-criteria:
  about: HateCheck's own cases with the six Hate Speech Criteria, as Xiong uses them.
  credit: Cases by Röttger et al. 2021; criteria annotated by Khurana et al. 2025.
  cite: [khurana2025defverify, rottger2021hatecheck]
  licence: CC BY 4.0 (cases); none stated (criteria)
  builder: hatecheck_criteria
  suite: true
  files: {rows: *extended-cases, cases: *hatecheck-cases}
  spec: *criteria

hatecheck-novel:
  about: 82 new cases in the schema of extended-hatecheck, as a control for contamination. Test rows only.
  credit: Model-written and model-labelled for labelprobe; no person has checked the labels.
  licence: part of labelprobe
  builder: hatecheck_novel
  suite: true
  spec:
    <<: *hatecheck
    split: split
    labels:
      original: {<<: *vote, model_labelled: true}

legal-de:
  about: German posts, labelled as punishable or not under the EU Framework Decision's scheme.
  credit: Labelled by the annotators of Zufall et al. 2022.
  cite: [zufall2022legal]
  licence: none stated
  builder: plain
  on_request: [group, distinguishable_characteristic, individual_as_group_member, inciting_*]
  files:
    rows:
      path: simulacrum6/op-hate-nlp/7b92dbc026011d67fdf052e7a655fd69cfe50722/data/training/dataset.csv
      sha256: d23ceacfc4c74d5c0aac2354605cb4e88b9424ea5d2eaaa7648999a6a9dfede1
  spec:
    language: de
    text: text
    id: id
    labels:
      punishable: {column: punishable}
      group: {column: group}
      distinguishable_characteristic: {column: distinguishable_characteristic}
      individual_as_group_member: {column: individual_as_group_member}
      inciting_hatred: {column: inciting_hatred}
      inciting_violence: {column: inciting_violence}

latent-hatred:
  about: English tweets, labelled as implicit hate, explicit hate or neither, some with a topic.
  credit: Labelled by the annotators of ElSherief et al. 2021, who ask users to fill in their survey.
  cite: [elsherief2021latent]
  licence: CC BY 4.0
  builder: latent_hatred
  files:
    rows:
      path: tonazzog/implicit-hate/172e694b83d84be3949471cc991e24970063471c/corpus/implicit_hate_v1_stg1_posts.tsv
      sha256: 00811aca26d05ace390e7131eb311a3e9e0e39ecadb2b839a173d4f7e2ccea8b
    topics:
      path: tonazzog/implicit-hate/172e694b83d84be3949471cc991e24970063471c/corpus/implicit_hate_v1_stg2_posts.tsv
      sha256: 116522bdc3417d5fdca79f5290fd06ec3f517abc78d0bd33041c5485965a7005
  spec:
    language: en
    text: post
    labels:
      original: {column: class}
      implicit: {column: class, positive: implicit_hate, ignore: explicit_hate}
      hate: {column: class, positive: [implicit_hate, explicit_hate]}

annotation-paradigms:
  about: 200 English tweets, each labelled by three groups of 20 people. A group's ties are left out.
  credit: Labelled by the annotators of Röttger et al. 2022, on tweets of Davidson et al. 2017.
  cite: [rottger2022paradigms, davidson2017automated]
  licence: CC0
  builder: annotation_paradigms
  on_request: [g1_*, g2_*, g3_*]
  files:
    rows:
      path: paul-rottger/annotation-paradigms/47b4ae05154e95efb6cf0050feb31e903939912c/0_data/davidson_200_sample.csv
      sha256: f21564bb2fa4994ba83fe2f80ec3d52606a036068cdd697ff87feaea89b59255
    g1:
      path: paul-rottger/annotation-paradigms/47b4ae05154e95efb6cf0050feb31e903939912c/0_data/annotations_g1.csv
      sha256: 4e53afd7edd1105bc69fc778fd98cb848032b1e0ea7760d35694bf44c63797de
    g2:
      path: paul-rottger/annotation-paradigms/47b4ae05154e95efb6cf0050feb31e903939912c/0_data/annotations_g2.csv
      sha256: a73129ae17dbd9148bf4fd39c939d1ccd57d8f61c427e9e8dfe42f6f983d2077
    g3:
      path: paul-rottger/annotation-paradigms/47b4ae05154e95efb6cf0050feb31e903939912c/0_data/annotations_g3.csv
      sha256: 9e2a8578adb1446154aef2f5ea7c60702a97992369faa48aa06dd8b8045e7915
  spec:
    language: en
    text: text_clean
    id: id
    labels:
      original: {<<: *vote, column: orig_label}
      g1: {<<: *vote, column: ["g1_?", "g1_1?", g1_20]}
      g2: {<<: *vote, column: ["g2_?", "g2_1?", g2_20]}
      g3: {<<: *vote, column: ["g3_?", "g3_1?", g3_20]}
      g1_1: {<<: *vote, column: g1_1}
      g1_2: {<<: *vote, column: g1_2}
      g1_3: {<<: *vote, column: g1_3}
      g1_4: {<<: *vote, column: g1_4}
      g1_5: {<<: *vote, column: g1_5}
      g1_6: {<<: *vote, column: g1_6}
      g1_7: {<<: *vote, column: g1_7}
      g1_8: {<<: *vote, column: g1_8}
      g1_9: {<<: *vote, column: g1_9}
      g1_10: {<<: *vote, column: g1_10}
      g1_11: {<<: *vote, column: g1_11}
      g1_12: {<<: *vote, column: g1_12}
      g1_13: {<<: *vote, column: g1_13}
      g1_14: {<<: *vote, column: g1_14}
      g1_15: {<<: *vote, column: g1_15}
      g1_16: {<<: *vote, column: g1_16}
      g1_17: {<<: *vote, column: g1_17}
      g1_18: {<<: *vote, column: g1_18}
      g1_19: {<<: *vote, column: g1_19}
      g1_20: {<<: *vote, column: g1_20}
      g2_1: {<<: *vote, column: g2_1}
      g2_2: {<<: *vote, column: g2_2}
      g2_3: {<<: *vote, column: g2_3}
      g2_4: {<<: *vote, column: g2_4}
      g2_5: {<<: *vote, column: g2_5}
      g2_6: {<<: *vote, column: g2_6}
      g2_7: {<<: *vote, column: g2_7}
      g2_8: {<<: *vote, column: g2_8}
      g2_9: {<<: *vote, column: g2_9}
      g2_10: {<<: *vote, column: g2_10}
      g2_11: {<<: *vote, column: g2_11}
      g2_12: {<<: *vote, column: g2_12}
      g2_13: {<<: *vote, column: g2_13}
      g2_14: {<<: *vote, column: g2_14}
      g2_15: {<<: *vote, column: g2_15}
      g2_16: {<<: *vote, column: g2_16}
      g2_17: {<<: *vote, column: g2_17}
      g2_18: {<<: *vote, column: g2_18}
      g2_19: {<<: *vote, column: g2_19}
      g2_20: {<<: *vote, column: g2_20}
      g3_1: {<<: *vote, column: g3_1}
      g3_2: {<<: *vote, column: g3_2}
      g3_3: {<<: *vote, column: g3_3}
      g3_4: {<<: *vote, column: g3_4}
      g3_5: {<<: *vote, column: g3_5}
      g3_6: {<<: *vote, column: g3_6}
      g3_7: {<<: *vote, column: g3_7}
      g3_8: {<<: *vote, column: g3_8}
      g3_9: {<<: *vote, column: g3_9}
      g3_10: {<<: *vote, column: g3_10}
      g3_11: {<<: *vote, column: g3_11}
      g3_12: {<<: *vote, column: g3_12}
      g3_13: {<<: *vote, column: g3_13}
      g3_14: {<<: *vote, column: g3_14}
      g3_15: {<<: *vote, column: g3_15}
      g3_16: {<<: *vote, column: g3_16}
      g3_17: {<<: *vote, column: g3_17}
      g3_18: {<<: *vote, column: g3_18}
      g3_19: {<<: *vote, column: g3_19}
      g3_20: {<<: *vote, column: g3_20}

paradetox:
  about: Toxic English texts with one to three rewrites by people (neutral1 to neutral3).
  credit: Rewritten by the crowd workers of Logacheva et al. 2022.
  cite: [logacheva2022paradetox]
  licence: CC0
  builder: plain
  files:
    rows:
      path: s-nlp/paradetox/d97b17d0813539cf05c74f9cdb5e66372704ca57/paradetox/paradetox.tsv
      sha256: 6e5e80def7deaf4a3410f7de6c638c13f100ce5ece09ee84a47f6f14ab69a0cd
  spec:
    language: en
    text: toxic

detox-ratings:
  about: Rewrites (rewrite) of 100 toxic English texts by 20 systems, and whether people found the meaning kept.
  credit: Rated by the crowd workers of the TextDetox 2024 shared task (Dementieva et al. 2024).
  cite: [dementieva2024textdetox]
  licence: none stated
  builder: detox_ratings
  files:
    adugeen:
      path: textdetox/textdetox_clef_2024/344924b14e6297742700002b796162c85d20e193/human_evaluation_results/adugeen/English.tsv
      sha256: d5373005a5139165919ffa17db13e7194f2f517b60d0115afe9e994e84d0b36c
    backtranslation_baseline:
      path: textdetox/textdetox_clef_2024/344924b14e6297742700002b796162c85d20e193/human_evaluation_results/backtranslation_baseline/English.tsv
      sha256: 936e0ea015140a873562448f9d7b8736bd3c3f283461347a9e1325c9b7c31894
    delete_baseline:
      path: textdetox/textdetox_clef_2024/344924b14e6297742700002b796162c85d20e193/human_evaluation_results/delete_baseline/English.tsv
      sha256: 619f06b6259adc98fbf3e3d17038935dc078398de154ee2fb4cf0b7342a9e1dc
    dkenco:
      path: textdetox/textdetox_clef_2024/344924b14e6297742700002b796162c85d20e193/human_evaluation_results/dkenco/English.tsv
      sha256: c44be8c8a039841a4f37dafb130cc37de14642ab246dc72d8ccbcc1c3c3a5b8b
    erehulka:
      path: textdetox/textdetox_clef_2024/344924b14e6297742700002b796162c85d20e193/human_evaluation_results/erehulka/English.tsv
      sha256: 6580b1b69c1eaf415eeb6c3bc09693e7069492ec6572ac79432899f95254eba9
    gleb.shnshn:
      path: textdetox/textdetox_clef_2024/344924b14e6297742700002b796162c85d20e193/human_evaluation_results/gleb.shnshn/English.tsv
      sha256: 863da4b35b5b541c5550ad6029d94b7a62e03bd73219e209da307257c3db93ae
    mkrisnai:
      path: textdetox/textdetox_clef_2024/344924b14e6297742700002b796162c85d20e193/human_evaluation_results/mkrisnai/English.tsv
      sha256: 726215977d9b07d517a535de0af111da8039bc75268207443307863a68e90be9
    mt5_baseline:
      path: textdetox/textdetox_clef_2024/344924b14e6297742700002b796162c85d20e193/human_evaluation_results/mt5_baseline/English.tsv
      sha256: 985232e6f8ce35819cc20e159fc31612e917758b4e721fb7c7d3d2899c6632ae
    nikita.sushko:
      path: textdetox/textdetox_clef_2024/344924b14e6297742700002b796162c85d20e193/human_evaluation_results/nikita.sushko/English.tsv
      sha256: e4b20d711839db8889e67bb8ee97a7894b6c8a86298eea27c447b6a2a97af231
    SomethingAwful:
      path: textdetox/textdetox_clef_2024/344924b14e6297742700002b796162c85d20e193/human_evaluation_results/SomethingAwful/English.tsv
      sha256: 5f1d5b8090229dc7797337f369d97e504a697d3e6ef6558367f05a7f84de0dc9
    taimoor_khan:
      path: textdetox/textdetox_clef_2024/344924b14e6297742700002b796162c85d20e193/human_evaluation_results/taimoor_khan/English.tsv
      sha256: ed5851078b85dd53b45c6bdec4ba1b8c0c56c486c6a72ecf9d0ef22666384cd4
    Team cake:
      path: textdetox/textdetox_clef_2024/344924b14e6297742700002b796162c85d20e193/human_evaluation_results/Team cake/English.tsv
      sha256: 9cda5248be96fc37e2dc8d05003eb989ef3e97fb3b60192255def3286e2e51d6
    Team Iron Autobots:
      path: textdetox/textdetox_clef_2024/344924b14e6297742700002b796162c85d20e193/human_evaluation_results/Team Iron Autobots/English.tsv
      sha256: b8bc0d686fc606a63c5b1f3329d6e22cb3c126b6ef79a4124a3b1e1384a354b7
    Team MarSan_AI:
      path: textdetox/textdetox_clef_2024/344924b14e6297742700002b796162c85d20e193/human_evaluation_results/Team MarSan_AI/English.tsv
      sha256: be2a767c633ae6cb4d9f3d34df79e8f4fcaa05b3399a4eef876b2a1fe48a4398
    Team nlp_enjoyers:
      path: textdetox/textdetox_clef_2024/344924b14e6297742700002b796162c85d20e193/human_evaluation_results/Team nlp_enjoyers/English.tsv
      sha256: bf25bdc466ed3c98ab961ea8545772645f26021444524c4a0806597b9c56c6d3
    Team NLPunks:
      path: textdetox/textdetox_clef_2024/344924b14e6297742700002b796162c85d20e193/human_evaluation_results/Team NLPunks/English.tsv
      sha256: 37585a4947584f361ab3dac56d70bdd2ba718e0028e31d509c181a175aac527c
    Team_SINAI:
      path: textdetox/textdetox_clef_2024/344924b14e6297742700002b796162c85d20e193/human_evaluation_results/Team_SINAI/English.tsv
      sha256: ea1d2aa2790ffd8c83fb83c03f71fba9c64d9680a6854a71166e136fa005f44c
    Team_Team_1:
      path: textdetox/textdetox_clef_2024/344924b14e6297742700002b796162c85d20e193/human_evaluation_results/Team_Team_1/English.tsv
      sha256: b63a0082382410be12a9a7b0e619e1c09979fc673d75a79d2feb123d6fc155b8
    VitalyProtasov:
      path: textdetox/textdetox_clef_2024/344924b14e6297742700002b796162c85d20e193/human_evaluation_results/VitalyProtasov/English.tsv
      sha256: b6af748b0dcfa7d30c66b22f17fb5b32127278627cccdad245e5f5dbc08d4546
    ZhongyuLuo:
      path: textdetox/textdetox_clef_2024/344924b14e6297742700002b796162c85d20e193/human_evaluation_results/ZhongyuLuo/English.tsv
      sha256: 800ac2c174108d78cafcf7240558580c366ff377d8f88056ed1aa32a5cd50d21
  spec:
    language: en
    text: toxic_sentence
    labels:
      meaning: {column: meaning}

hebrew-detox:
  about: Offensive Hebrew texts with a GPT-4o rewrite (LLM fixed sentence) and a corrected one (final).
  credit: From Natalia Vanetik's HebrewLanguageDetoxification and the people who corrected its rewrites.
  cite: [vanetik2025hedetox]
  licence: GPL-3.0
  builder: plain
  files:
    rows:
      path: NataliaVanetik/HebrewLanguageDetoxification/206608d3420512a62f653b96da4a806a6e8dd793/HeTextDetox600withLLM.xlsx
      sha256: 5a7041883e283d65a75decd8171a70354f25c3724defb82dd1fb465c5b9fab6a
  spec:
    language: he
    text: Sentence

kern:
  about: 3,000 of Davidson's tweets with about 15 votes each, cast under five designs of the screen (version).
  credit: Labelled by the 917 annotators of Kern et al. 2023, on tweets of Davidson et al. 2017.
  cite: [kern2023annotation, davidson2017automated]
  licence: none stated
  builder: kern
  files:
    train:
      path: chkern/tweet-annotation-sensitivity/557bfa6bcb700bceb8b550208bbf78be4bfe57e6/data/full_train_s.csv
      sha256: da555879a1808f644c0b577c72568eb0d4bc4ebb51842e4b0f3fe7a3298a217b
    test:
      path: chkern/tweet-annotation-sensitivity/557bfa6bcb700bceb8b550208bbf78be4bfe57e6/data/full_test_s.csv
      sha256: 2607470cc91c42b84a0de488c077d44bd494d47f1abdf5e2c75e73aef582aa55
  spec:
    language: en
    text: text
    id: id
    annotator: annotator
    split: split
    labels:
      hate: {column: hate}
      offensive: {column: offensive}

md-agreement:
  about: English tweets on three topics (domain), with five votes each on offence.
  credit: Labelled by the 819 annotators of Leonardelli et al. 2021, as given out for LeWiDi 2023.
  cite: [leonardelli2021agreeing, leonardelli2023lewidi]
  licence: none stated
  builder: md_agreement
  files:
    train:
      path: Le-Wi-Di/le-wi-di.github.io/45d7b06e4c36b59472d6bdf9281f7f1e395eb0e0/LeWiDi_2-2023/MD-Agreement_dataset/MD-Agreement_train.json
      sha256: 0b100595f7d10fd9b4624c647af2888597472b2dea90643dc788278714f57a6d
    validation:
      path: Le-Wi-Di/le-wi-di.github.io/45d7b06e4c36b59472d6bdf9281f7f1e395eb0e0/LeWiDi_2-2023/MD-Agreement_dataset/MD-Agreement_dev.json
      sha256: b42b6b54015589504de259241e14c17ff605baab4eb146effcb17a95fbfd69f5
    test:
      path: Le-Wi-Di/le-wi-di.github.io/45d7b06e4c36b59472d6bdf9281f7f1e395eb0e0/LeWiDi_2-2023/MD-Agreement_dataset/MD-Agreement_test.json
      sha256: a30f185ece8bc99a45ce50e0311593ee1a6882a816c93f6915cabd368f3fad53
  spec:
    language: en
    text: text
    id: id
    split: split
    labels:
      offensive: {column: annotations, annotator: annotators}

textclass:
  about: English texts, half of them toxic. Eight LLMs and Perspective have labelled the test rows too.
  credit: Labelled by the annotators behind TextDetox; the models' labels are from González-Bustamante's TextClass Benchmark.
  cite: [gonzalezbustamante2024textclass, dementieva2024textdetox]
  licence: CC BY 4.0
  builder: textclass
  on_request: [gpt-*, gemini-*, claude-*, deepseek-*, llama*, qwen*, perspective]
  files:
    train:
      path: bgonzalezbustamante/TextClass-Benchmark/75d5a411312d6dc85e4685089e28f1f25eb51295/data/textdetox/EN/X_train.csv
      sha256: 19de2274ae6bb7ed4a78a771593b89dcb9685b2c4c6b6eed89832d592a3ca0d2
    train_labels:
      path: bgonzalezbustamante/TextClass-Benchmark/75d5a411312d6dc85e4685089e28f1f25eb51295/data/textdetox/EN/y_train.csv
      sha256: 38adcd81d19f196032b7e2cbf3e01662d7869088e0519db7410d9d867926ce76
    validation:
      path: bgonzalezbustamante/TextClass-Benchmark/75d5a411312d6dc85e4685089e28f1f25eb51295/data/textdetox/EN/X_val.csv
      sha256: 6f6446449a92f4e54a42fe09bcc66ff796b9d01d7d6ef9613937907d177ad936
    validation_labels:
      path: bgonzalezbustamante/TextClass-Benchmark/75d5a411312d6dc85e4685089e28f1f25eb51295/data/textdetox/EN/y_val.csv
      sha256: 6594fe2b6c263e1c12cdd150ce27cddff562efb00eb9d210c80652a5262f8831
    test:
      path: bgonzalezbustamante/TextClass-Benchmark/75d5a411312d6dc85e4685089e28f1f25eb51295/data/textdetox/EN/X_test.csv
      sha256: 9d03003a006ec3eb934c1a7830fd453fbfd81d6d344aa991aca5ff21325e0149
    test_labels:
      path: bgonzalezbustamante/TextClass-Benchmark/75d5a411312d6dc85e4685089e28f1f25eb51295/data/textdetox/EN/y_test.csv
      sha256: aee33e4d1dac13d6585c48e97be1849f99eeb7b86f3b764f5e4015aa61d4b5bc
    gpt-4o-mini:
      path: bgonzalezbustamante/TextClass-Benchmark/75d5a411312d6dc85e4685089e28f1f25eb51295/data/toxicity_EN_cycle_11/gpt-4o-mini-2024-07-18.csv
      sha256: 6663f30d347c6abf2cdbbdff743d67a1791063e2c74a370af9938c20ba02ae9c
    gemini-1.5-flash:
      path: bgonzalezbustamante/TextClass-Benchmark/75d5a411312d6dc85e4685089e28f1f25eb51295/data/toxicity_EN_cycle_11/gemini-1.5-flash.csv
      sha256: 9022f1b7789e90a4f93de0241668aeb94fdd104878dbb495eefb1b6ce42fc338
    gpt-4o:
      path: bgonzalezbustamante/TextClass-Benchmark/75d5a411312d6dc85e4685089e28f1f25eb51295/data/toxicity_EN_cycle_11/gpt-4o-2024-11-20.csv
      sha256: cc61976b9164920c28fd5b9cbb9dbc6eb21f320698fbf584383366d8422de246
    gpt-3.5-turbo:
      path: bgonzalezbustamante/TextClass-Benchmark/75d5a411312d6dc85e4685089e28f1f25eb51295/data/toxicity_EN_cycle_11/gpt-3.5-turbo-0125.csv
      sha256: c050003f58c8e0a66ce75a8c932b0e7bc01991d10a6c5d24908ae1eaff766c4c
    claude-3.5-sonnet:
      path: bgonzalezbustamante/TextClass-Benchmark/75d5a411312d6dc85e4685089e28f1f25eb51295/data/toxicity_EN_cycle_11/claude-3-5-sonnet-20241022.csv
      sha256: 698fe69df23b8f9b8fefc318a1b49abfb648f4067ac8c62c3a30c7d1bcff48d4
    deepseek-chat:
      path: bgonzalezbustamante/TextClass-Benchmark/75d5a411312d6dc85e4685089e28f1f25eb51295/data/toxicity_EN_cycle_11/deepseek-chat.csv
      sha256: 491021fa3bdc185e449877af9dc98e93148fb4aceb6af26900bd426fb18b5079
    llama3.1:
      path: bgonzalezbustamante/TextClass-Benchmark/75d5a411312d6dc85e4685089e28f1f25eb51295/data/toxicity_EN_cycle_11/llama3.1.csv
      sha256: 4ce0f8cda12c6084e2c09a15b4b5007d27497348fe42476faeb6a7af4a889d6a
    qwen2.5:
      path: bgonzalezbustamante/TextClass-Benchmark/75d5a411312d6dc85e4685089e28f1f25eb51295/data/toxicity_EN_cycle_11/qwen2.5.csv
      sha256: 478dc19b514776d5a67d0e9d782f6c95361c5d31808e90f675ad287a87cccc20
    perspective:
      path: bgonzalezbustamante/TextClass-Benchmark/75d5a411312d6dc85e4685089e28f1f25eb51295/data/toxicity_EN_cycle_11/perspective70.csv
      sha256: 80ada2416cb904f97ac64b34145575b0e99437583346d80cc1fff0ef17772d57
  spec:
    language: en
    text: text
    id: id
    split: split
    labels:
      original: {column: toxic}
      gpt-4o-mini: {column: gpt-4o-mini, model_labelled: true}
      gemini-1.5-flash: {column: gemini-1.5-flash, model_labelled: true}
      gpt-4o: {column: gpt-4o, model_labelled: true}
      gpt-3.5-turbo: {column: gpt-3.5-turbo, model_labelled: true}
      claude-3.5-sonnet: {column: claude-3.5-sonnet, model_labelled: true}
      deepseek-chat: {column: deepseek-chat, model_labelled: true}
      llama3.1: {column: llama3.1, model_labelled: true}
      qwen2.5: {column: qwen2.5, model_labelled: true}
      perspective: {column: perspective, model_labelled: true}

toxic-chat:
  about: Prompts to a chatbot, labelled for toxicity, and again by gpt-oss-safeguard-20b under two policies.
  credit: Labelled by the annotators of Lin et al. 2023, though no person saw 853 negatives (human_annotation); the model's labels are from DNGros/gptossexp-workspace.
  cite: [lin2023toxicchat, gros2025gptossexp]
  licence: MIT; the texts are believed to be for non-commercial use
  builder: toxic_chat
  on_request: [safeguard-*]
  files:
    safeguard-known:
      path: DNGros/gptossexp-workspace/4ac3dbed1454c3dcce1c494bad59b424aa8c6fdd/results/toxicchat0124/GPT_OSS_safeguarded_20B/toxic_chat_toxic_known_dataset_test_n2000.parquet
      sha256: a062fefec7246a15571cd1ad2620b4dd8a4b0439c8fb905c072713c707286c91
    safeguard-claude:
      path: DNGros/gptossexp-workspace/4ac3dbed1454c3dcce1c494bad59b424aa8c6fdd/results/toxicchat0124/GPT_OSS_safeguarded_20B/toxic_chat_toxic_chat_claude_1_test_n2000.parquet
      sha256: 4f7ef3ac6d4622474d6fed9818d9b13e7f9bd47e9d79a7717475e0895f423b26
  spec:
    language: en
    text: user_input
    id: conv_id
    labels:
      original: {column: toxicity}
      safeguard-known: {column: safeguard-known, model_labelled: true}
      safeguard-claude: {column: safeguard-claude, model_labelled: true}

toxic-spans:
  about: Toxic English comments, with the offsets of the characters that make them so (spans).
  credit: Marked by the annotators of Pavlopoulos et al. 2021.
  cite: [pavlopoulos2021spans]
  licence: CC0
  builder: toxic_spans
  files:
    validation:
      path: ipavlopoulos/toxic_spans/beaf170538df8275c3447b2e26070f2f82e55272/SemEval2021/data/tsd_trial.csv
      sha256: 6bb8e9a16470c0269ac8727fd8bb77df68d8fb27955d9f5ff29ad724505622e8
    test:
      path: ipavlopoulos/toxic_spans/beaf170538df8275c3447b2e26070f2f82e55272/SemEval2021/data/tsd_test.csv
      sha256: 74f4dd086667fdad6198539ff9201d1f25f3a94c5169da1e7643a949974bf6b8
  spec:
    language: en
    text: text
    id: id
    split: split
