rule make_mock:
    """Write a synthetic simulation in MTNG's layout."""
    output:
        directory("<results>/mock/{name}"),
    log:
        "<results>/logs/make_mock/{name}.log",
    conda:
        "../envs/tables.yaml"
    resources:
        mem_mb=needs(600, per_gb=2500),
        runtime=needs(10, per_gb=3),
    params:
        mock=mock_settings,
        code=code("make_mock"),
    script:
        "../workflow/scripts/make_mock.py"


rule select_clusters:
    """The groups above the mass cut, and their subhalos."""
    input:
        raw_files("catalog"),
    output:
        clusters="<results>/{name}/clusters.parquet",
        subhalos="<results>/{name}/subhalos.parquet",
    log:
        "<results>/logs/select_clusters/{name}.log",
    conda:
        "../envs/snapshots.yaml"
    resources:
        mem_mb=needs(1000, per_gb=1, most=4000),
        runtime=needs(10, per_gb=0.005),
    params:
        source=source,
        min_mass_msun=settings.selection.min_mass_msun,
        code=code("select_clusters"),
    script:
        "../workflow/scripts/select_clusters.py"


rule select_galaxies:
    """The galaxies in and around the clusters."""
    input:
        clusters=rules.select_clusters.output.clusters,
    output:
        "<results>/{name}/galaxies.parquet",
    log:
        "<results>/logs/select_galaxies/{name}.log",
    priority: 10
    conda:
        "../envs/snapshots.yaml"
    resources:
        mem_mb=needs(1000, per_gb=2, most=8000),
        runtime=needs(10, per_gb=0.005),
    params:
        source=source,
        galaxies=section("galaxies"),
        code=code("select_galaxies"),
    script:
        "../workflow/scripts/select_galaxies.py"


rule check_snapshot:
    """Stop at once if a chunk or a field is missing."""
    input:
        raw_files("snapshot"),
    output:
        "<results>/{name}/checks/snapshot.json",
    log:
        "<results>/logs/check_snapshot/{name}.log",
    priority: 10
    conda:
        "../envs/snapshots.yaml"
    resources:
        mem_mb=needs(1000),
        runtime=needs(15),
    params:
        source=source,
        code=code("check_snapshot"),
    script:
        "../workflow/scripts/check_snapshot.py"
