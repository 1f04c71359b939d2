rule cut_out:
    """Read one stretch of the snapshot, for all clusters at once."""
    input:
        clusters=rules.select_clusters.output.clusters,
        checked=rules.check_snapshot.output,
    output:
        "<results>/{name}/cutouts/{shard}.h5",
    log:
        "<results>/logs/cut_out/{name}/{shard}.log",
    conda:
        "../envs/snapshots.yaml"
    resources:
        mem_mb=needs(2000),
        runtime=needs(10, per_gb=0.2),
    params:
        source=source,
        cutouts=section("cutouts"),
        code=code("cut_out"),
    script:
        "../workflow/scripts/cut_out.py"


rule sum_stars:
    """Reduce one stretch of the star particles to each galaxy's moments."""
    input:
        galaxies=rules.select_galaxies.output[0],
        checked=rules.check_snapshot.output,
    output:
        "<results>/{name}/stars/{shard}.parquet",
    log:
        "<results>/logs/sum_stars/{name}/{shard}.log",
    conda:
        "../envs/snapshots.yaml"
    resources:
        mem_mb=needs(1000, per_gb=10, most=4000),
        runtime=needs(10, per_gb=0.02),
    params:
        source=source,
        min_particles=settings.galaxies.min_star_particles,
        code=code("sum_stars"),
    script:
        "../workflow/scripts/sum_stars.py"
