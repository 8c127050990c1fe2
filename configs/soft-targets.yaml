# Learning the shares of five votes a tweet, against learning their majority.
# accelerate launch train.py configs/soft-targets.yaml
model: sentence-transformers/all-MiniLM-L6-v2
mixes:
  soft: [{corpus: md-agreement, soft: true}]
  hard: [{corpus: md-agreement}]
test: [md-agreement]
seeds: [0, 1, 2]
epochs: 1
learning_rate: 1e-4
out: checkpoints/soft-targets
