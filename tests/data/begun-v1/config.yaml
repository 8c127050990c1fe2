model: svm
train:
- corpus: zoo.csv
test:
- zoo.csv
dry_run: false
epochs: 3
batch_size: 32
learning_rate: 2.0e-05
max_length: 128
precision: auto
load_in_4bit: false
head: linear
validation: 0.1
patience: 2
warmup: 0.06
weight_decay: 0.01
gradient_accumulation: 1
gradient_checkpointing: false
cleaning:
  handles: true
  urls: true
  entities: true
  niqqud: true
  bidi: true
  gershayim: true
trust_remote_code: false
checkpoint_steps: 500
predict_batch_size: 32
out: checkpoints/train-0433a227
