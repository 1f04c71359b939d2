# The demo: a small mock through every stage in minutes. Its models are too briefly trained to use.
simulations:
  - {name: toy, mock: {clusters: 60, seed: 0}}
views: {count: 6}
images: {pixels: 32}
xray: {emissivity: bremsstrahlung}    # analytic, so nothing is downloaded
folds: {count: 3}
training: {seeds: 1}
tensor: {batch_size: 32, samples: 256}
hnn: {batch_size: 10, max_epochs: 15}
forest: {latent: 16, epochs: 5, trees: 30}
ablations: {models: [hnn], run: [cnn_only, gnn_only]}
