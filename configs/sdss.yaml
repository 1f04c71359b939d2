# A model for nearby clusters in the SDSS main galaxy sample, from a group catalogue of TNG100-2.
simulations:
  - {name: tng100, path: /data/TNG100-2/output, snapshot: 99}   # set your path
selection: {min_mass_msun: 1.5e+13}
galaxies: {min_stellar_mass_msun: 4.0e+8}   # about 50 star particles
folds: {min_galaxies: 10}
training: {models: [tensor], seeds: 1}
ablations: {run: []}
observing:
  redshift: [0.02, 0.04]
  miscentring_mpc: 0.05
  galaxies:
    membership: observed
    band: r
    magnitude_limit: 17.77
    completeness: 0.9
    velocity_error_km_s: 30
    aperture_mpc: 2.0
