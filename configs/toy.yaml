# The demo: a small mock through every stage in minutes. Its models are too briefly trained to use.
simulations:
  - {name: toy, mock: {clusters: 60, seed: 0}}
views: {count: 6}
images: {pixels: 32}
xray: {emissivity: bremsstrahlung}
folds: {count: 3}
training: {seeds: 1}
hnn: {batch_size: 10, max_epochs: 15}
ablations: {run: [cnn_only, gnn_only]}
