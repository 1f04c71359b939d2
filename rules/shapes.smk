rule measure_tensors:
    """Second moments of dark matter, gas and all matter."""
    input:
        clusters=rules.select_clusters.output.clusters,
        cutouts=from_particles(rules.cut_out.output),
    output:
        "<results>/{name}/tensors/{shard}.parquet",
    log:
        "<results>/logs/measure_tensors/{name}/{shard}.log",
    conda:
        "../envs/tables.yaml"
    resources:
        mem_mb=needs(1000, per_gb=50, most=8000),
        runtime=needs(10, per_gb=0.2),
    params:
        reach=settings.cutouts.matter_radius_r200c,
        code=code("measure_tensors"),
    script:
        "../workflow/scripts/measure_tensors.py"


rule label_shapes:
    """Axis lengths, ellipticities and classes in every view."""
    input:
        clusters=rules.select_clusters.output.clusters,
        subhalos=rules.select_clusters.output.subhalos,
        tensors=from_particles(rules.measure_tensors.output),
    output:
        "<results>/{name}/shapes.parquet",
    log:
        "<results>/logs/label_shapes/{name}.log",
    conda:
        "../envs/tables.yaml"
    resources:
        mem_mb=needs(1000, per_gb=1, most=4000),
        runtime=needs(10),
    params:
        views=section("views"),
        shapes=section("shapes"),
        code=code("label_shapes"),
    script:
        "../workflow/scripts/label_shapes.py"
