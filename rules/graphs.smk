rule build_graphs:
    """Galaxies on the sky, in every view."""
    input:
        clusters=rules.select_clusters.output.clusters,
        galaxies=rules.select_galaxies.output[0],
        stars=from_particles(rules.sum_stars.output),
    output:
        "<results>/{name}/graphs/{shard}.parquet",
    log:
        "<results>/logs/build_graphs/{name}/{shard}.log",
    conda:
        "../envs/tables.yaml"
    resources:
        mem_mb=needs(1500, per_gb=50, most=8000),
        runtime=needs(10),
    params:
        galaxies=section("galaxies"),
        views=section("views"),
        code=code("build_graphs"),
    script:
        "../workflow/scripts/build_graphs.py"
