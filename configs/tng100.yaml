# Galaxies alone, with true membership, from a group catalogue of TNG100-2. `tensor` trains on it,
# and `tensor.on.synthetic` on the mock alone.
simulations:
  - {name: tng100, path: /data/TNG100-2/output, snapshot: 99}   # set your path
  - {name: synthetic, mock: {clusters: 300, seed: 2}}
selection: {min_mass_msun: 1.5e+13}
galaxies: {min_stellar_mass_msun: 4.0e+8}   # about 50 star particles
folds: {min_galaxies: 10}
training: {models: [tensor], seeds: 1, simulations: [tng100]}
ablations: {run: []}
