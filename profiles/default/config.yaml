# Snakemake loads this by itself.
rerun-incomplete: true   # after a kill, redo the jobs that were running
