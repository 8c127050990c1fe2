# python train.py configs/hebrew-large.yaml
# On a CPU without bf16 instructions, add precision=fp32.
model: sentence-transformers/LaBSE
train: [{corpus: hebrew-facebook}]
test: [hebrew-facebook]
epochs: 3
learning_rate: 4e-5
warmup: 0.1
precision: bf16
out: checkpoints/hebrew-large
