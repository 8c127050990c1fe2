# What a report says of each term where it first appears. `match` is a pattern, if the name itself won't do.
95% interval:
  match: '\d%? to -?\d[\d.,]*%?\)|intervals?'
  means: The range in brackets or small print, in which the true value very likely lies.
positive: {means: 'The class that is looked for, such as hateful. The other texts are negative.'}
judge: {match: 'judges?', means: 'Whatever gives verdicts on texts: a classifier, an LLM, or saved predictions.'}
label set: {match: 'label sets?', means: 'One way of labelling the rows. A corpus may have several, such as old and new labels.'}
model-labelled: {means: 'A model made these labels, and not people.'}
slice: {match: 'slices?', means: 'The rows that have one value in a column, such as one language.'}
macro-F1: {means: 'A score up to 1 for finding each class without false alarms. Rare classes count fully.'}
balanced accuracy: {means: "The share of right verdicts, with each class counting equally."}
accuracy: {match: '(?<!balanced )accuracy', means: "The share of the verdicts that are right. It flatters where one class is rare."}
precision: {match: 'precision(?!:)', means: 'Of the texts that are given a class, the share that truly have it.'}
recall: {means: 'Of the texts that truly have a class, the share that are found.'}
F1: {match: '(?<!macro-)(?<!span )(?<!BERTScore )F1', means: 'One score for precision and recall, which is high only if both are.'}
FPR: {means: 'The false positive rate: the share of negative texts that are flagged.'}
AUC: {means: "The chance that a positive text is scored above a negative one. Guessing gets 0.5."}
average precision: {means: "Precision averaged over all thresholds. Guessing gets the share of positives."}
Brier score: {means: "The mean squared error of the probabilities. Lower is better."}
calibration error: {means: "How far the probabilities are from how often they come true. Lower is better."}
cross-entropy: {means: "How far the probabilities are from the labels or the shares of votes. Lower is better."}
confusion: {means: 'A table that counts the rows for each pair of classes, such as labelled and predicted.'}
coverage: {means: "The share of the rows that got an answer."}
threshold: {match: 'thresholds?', means: "The probability from which a text is flagged."}
flag: {match: 'flags?|flagged', means: 'To mark a text, most often as hateful or offensive.'}
kappa: {means: 'Agreement beyond chance: 1 is full agreement, and 0 is no more than guessing gives.'}
alpha: {means: 'Krippendorff''s agreement among any number of raters: 1 is full, and 0 is chance.'}
flip: {match: 'flips?|flipped', means: "A row whose label or verdict changes from one side to the other."}
p: {match: '(?-i:p)(?![.-])', means: "The chance of so large a difference if there is truly none. Under 0.05 counts as clear."}
Holm's correction: {match: Holm, means: 'It raises each p for the number of tests, so that luck seldom passes for a finding.'}
paired difference: {match: 'paired', means: 'A difference between two sides on the same rows, which is surer than two scores apart.'}
seed: {match: 'seeds?', means: "The number that fixes a training's random choices. Another seed gives a slightly different model."}
mix: {match: 'mix|mixes', means: "The corpora and labels that a model is trained on."}
epoch: {match: 'epochs?', means: "One pass over the training rows."}
validation rows: {match: '(?<!-)validation', means: "Rows that are kept out of training to choose settings. They are not the test rows."}
majority baseline: {match: 'majority(?= baseline|/| class)', means: "A stand-in that always gives the commonest class."}
SVM: {means: 'A simple linear classifier, here a baseline that a model should beat.'}
aligned labels: {match: aligned, means: "Labels for the second corpus that follow the first one's definition."}
labels' effect: {match: "labels'? effect|the labels (?:cost|give)", means: "The part of a drop that comes from a different definition."}
texts' effect: {match: "texts'? effect|the texts (?:cost|give)", means: "The part of a drop that is left under the same definition."}
stratum: {match: 'strat(?:um|a|ified)', means: 'A group of rows from which a sample is drawn by itself, so that rare cases are seen too.'}
cross-validation: {match: 'cross-validat\w+|held-out|out-of-fold|folds?', means: "Each row is scored by a model that was fitted without it."}
alternative annotator test: {means: "It asks whether a judge agrees with the other people about as well as one person does."}
epsilon: {means: "By how much a judge may trail a person and still pass."}
SHAP value: {match: SHAP, means: "How much one word or cue pushes a prediction up or down."}
cue: {match: 'cues?', means: 'A count of one kind of word or mark in a text, such as anger words or commas.'}
lexicon: {match: 'lexicons?', means: "A list of words sorted into categories."}
XGBoost: {means: 'A classifier made of many small decision trees, here fitted on the cues alone.'}
log-odds: {means: 'A scale for probabilities: 0 is one half, and each step of 1 multiplies the odds by 2.7.'}
artefact: {match: 'artefacts?', means: 'A sign of how the corpus was collected, and not of what its labels mean.'}
faithfulness: {means: "How much more a probability falls without the top words than without random ones."}
plausibility: {means: "How well the top words match those that people marked. 1 is a full match."}
span F1: {means: "The overlap between the characters picked and those that people marked."}
template: {match: 'templates?', means: "One test sentence that is repeated about each group of people."}
fingerprint: {means: 'Whom a judge protects, and what it flags.'}
correlation: {means: 'How closely two sets of verdicts go together: 1 is fully, and 0 is not at all.'}
decomposition: {match: 'decompositions?', means: "A definition written as the targets and kinds of attack that it counts."}
steering: {means: "How far a definition in the prompt moves a judge towards that definition."}
placebo: {means: 'A definition that excludes nothing, which shows what any definition in the prompt would do.'}
d': {match: "d'(?=\\W|$)", means: 'How well a judge tells two kinds of text apart, whatever its threshold.'}
criterion: {match: 'criteri(?:on|a)', means: 'One part of a definition of hate speech, such as its target.'}
gold: {means: "The labels that are taken as right."}
Jaccard index: {match: jaccard, means: 'The labels that two answers share, over those that either has.'}
punishable: {means: "By the labels or by a model. No verdict here is legal advice."}
approach: {match: 'approach(?:es)?', means: 'How much of the law a model is shown, from a title to each step with examples.'}
decoy: {match: 'decoys?', means: 'A law that has nothing to do with the text, or does not exist.'}
conversion: {means: 'Of the texts that a judge flags, the share whose rewrite it does not flag.'}
toxicity: {means: "A model's score from 0 to 1 for how offensive a text is."}
BERTScore: {means: 'How alike two texts are, word by word. Unrelated texts score high too, so compare with shuffled pairs.'}
entailment: {means: 'Whether one text follows from another, by a model''s judgement.'}
McNemar's test: {match: McNemar, means: "Whether more verdicts change one way than the other."}
Wilcoxon's test: {match: Wilcoxon, means: 'Whether paired scores tend to differ, going by ranks.'}
