# Learning the shares of five votes a tweet. On a CPU without bf16 instructions, add precision=fp32.
# accelerate launch train.py configs/md-agreement.yaml
model: sentence-transformers/all-mpnet-base-v2
train: [{corpus: md-agreement, soft: true}]
epochs: 1
learning_rate: 6e-5
precision: bf16
out: checkpoints/md-agreement
