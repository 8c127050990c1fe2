# Learning the shares of five votes a tweet, against learning their majority.
# accelerate launch train.py configs/md-agreement.yaml
model: sentence-transformers/all-mpnet-base-v2
mixes:
  soft: [{corpus: md-agreement, soft: true}]
  hard: [{corpus: md-agreement}]
test: [md-agreement]
seeds: [0, 1, 2]
epochs: 1
learning_rate: 6e-5
precision: bf16  # On a CPU without bf16 instructions, add precision=fp32.
out: checkpoints/md-agreement
