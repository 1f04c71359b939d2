# The mock benchmark of docs/results.md, sized for two cores: smaller images, three of the ten test
# folds, and one seed.
simulations:
  - {name: benchmark, mock: {clusters: 1000, seed: 1}}
images: {pixels: 64}
xray: {emissivity: bremsstrahlung}
folds: {run: [0, 1, 2]}
training: {seeds: 1, hnn_on_all_views: true}
ablations: {run: []}
