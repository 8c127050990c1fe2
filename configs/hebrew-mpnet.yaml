# python train.py configs/hebrew-mpnet.yaml
# On a CPU without bf16 instructions, add precision=fp32.
model: sentence-transformers/paraphrase-multilingual-mpnet-base-v2
train: [{corpus: hebrew-facebook}]
test: [hebrew-facebook]
epochs: 3
learning_rate: 4e-5
warmup: 0.1
precision: bf16
out: checkpoints/hebrew-mpnet
