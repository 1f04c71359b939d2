rule fetch_apec:
    """Download the AtomDB files. Compute nodes may have no network, so this runs where Snakemake does."""
    output:
        directory("<resources>/apec_v{version}"),
    log:
        "<results>/logs/fetch_apec/{version}.log",
    localrule: True
    conda:
        "../envs/apec.yaml"
    resources:
        mem_mb=needs(1000),
        runtime=needs(60),
    script:
        "../workflow/scripts/fetch_apec.py"


rule tabulate_apec:
    """Band emissivities from pyXSIM's APEC model."""
    input:
        atomdb_folder,
    output:
        "<results>/shared/emissivity_apec.parquet",
    log:
        "<results>/logs/tabulate_apec.log",
    priority: 10
    conda:
        "../envs/apec.yaml"
    resources:
        mem_mb=needs(3000),
        runtime=needs(30),
    params:
        xray=section("xray"),
        code=code("tabulate_apec"),
    script:
        "../workflow/scripts/tabulate_apec.py"


rule tabulate_emissivity:
    """Band emissivities from a table in yt's format, or from the free-free formula."""
    input:
        emissivity_table,
    output:
        "<results>/shared/emissivity_{kind,table|bremsstrahlung}.parquet",
    log:
        "<results>/logs/tabulate_emissivity/{kind}.log",
    priority: 10
    conda:
        "../envs/tables.yaml"
    resources:
        mem_mb=needs(1000),
        runtime=needs(10),
    params:
        xray=section("xray"),
        code=code("tabulate_emissivity"),
    script:
        "../workflow/scripts/tabulate_emissivity.py"


rule check_gas:
    """Stop before the long cutouts, not after them, if the images cannot be made."""
    input:
        rules.check_snapshot.output,
    output:
        "<results>/{name}/checks/gas.json",
    log:
        "<results>/logs/check_gas/{name}.log",
    priority: 10
    localrule: True
    conda:
        "../envs/tables.yaml"
    resources:
        mem_mb=needs(500),
        runtime=needs(5),
    params:
        gas=section("gas", "metallicity_solar"),
        emissivity=settings.xray.emissivity,
        code=code("check_gas"),
    script:
        "../workflow/scripts/check_gas.py"


rule project_images:
    """Three X-ray bands and Compton y, in every view."""
    input:
        clusters=rules.select_clusters.output.clusters,
        cutouts=from_particles(rules.cut_out.output),
        emissivity=f"<results>/shared/emissivity_{settings.xray.emissivity}.parquet",
        checked=rules.check_gas.output,
    output:
        "<results>/{name}/images/{shard}.h5",
    log:
        "<results>/logs/project_images/{name}/{shard}.log",
    conda:
        "../envs/images.yaml"
    resources:
        mem_mb=needs(1000, per_gb=50, most=8000),
        runtime=needs(15, per_gb=0.2),
    params:
        gas=section("gas"),
        images=section("images"),
        views=section("views"),
        code=code("project_images"),
    script:
        "../workflow/scripts/project_images.py"
