rule measure_profiles:
    """True and hydrostatic masses at 24 overdensities, and the lensing bias of each view."""
    input:
        clusters=rules.select_clusters.output.clusters,
        subhalos=rules.select_clusters.output.subhalos,
        cutouts=from_particles(rules.cut_out.output),
    output:
        profiles="<results>/{name}/profiles/{shard}.parquet",
        lensing="<results>/{name}/lensing/{shard}.parquet",
    log:
        "<results>/logs/measure_profiles/{name}/{shard}.log",
    conda:
        "../envs/tables.yaml"
    resources:
        mem_mb=needs(1000, per_gb=50, most=8000),
        runtime=needs(10, per_gb=0.2),
    params:
        views=section("views"),
        reach=settings.cutouts.matter_radius_r200c,
        code=code("measure_profiles"),
    script:
        "../workflow/scripts/measure_profiles.py"


rule join_profiles:
    """One table for all shards."""
    input:
        profiles=from_particles(rules.measure_profiles.output.profiles),
        lensing=from_particles(rules.measure_profiles.output.lensing),
    output:
        profiles="<results>/{name}/profiles.parquet",
        lensing="<results>/{name}/lensing.parquet",
    log:
        "<results>/logs/join_profiles/{name}.log",
    localrule: True
    conda:
        "../envs/tables.yaml"
    resources:
        mem_mb=needs(1000),
        runtime=needs(5),
    params:
        code=code("join_profiles"),
    script:
        "../workflow/scripts/join_profiles.py"
