# The shape paper's sample: the flagship hydrodynamical run of MillenniumTNG at z = 0.
simulations:
  - {name: mtng, path: /data/MTNG-L500-4320-A/output, snapshot: 264}   # set your path
