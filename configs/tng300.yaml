# IllustrisTNG's TNG300-1 at z = 0, which has about 280 clusters above 1e14 Msun.
simulations:
  - {name: tng300, path: /data/TNG300-1/output, snapshot: 99}   # set your path
