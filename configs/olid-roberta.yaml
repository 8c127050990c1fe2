# python train.py configs/olid-roberta.yaml
# On a CPU without bf16 instructions, add precision=fp32.
model: FacebookAI/roberta-base
train: [{corpus: olid, labels: original}]
test: [olid]
epochs: 2
learning_rate: 3e-5
precision: bf16
out: checkpoints/olid-roberta
