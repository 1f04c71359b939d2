# The mock benchmark of docs/results.md, sized for two cores: smaller images, three of the ten test
# folds, and one seed. The models were designed on a mock from seed 1, and never on these two.
simulations:
  - {name: benchmark, mock: {clusters: 1000, seed: 2}}
  - {name: shifted, mock: {clusters: 1000, seed: 3, physics: shifted}}
images: {pixels: 64}
xray: {emissivity: bremsstrahlung}
folds: {run: [0, 1, 2]}
training: {seeds: 1, simulations: [benchmark], transfer: false, hnn_on_all_views: true}
ablations: {run: []}
