rule assign_folds:
    """Deal the clusters of all simulations into folds."""
    input:
        each_simulation(rules.select_clusters.output.clusters),
    output:
        "<results>/shared/folds.parquet",
    log:
        "<results>/logs/assign_folds.log",
    priority: 10
    localrule: True
    conda:
        "../envs/catalog.yaml"
    resources:
        mem_mb=needs(1000),
        runtime=needs(5),
    params:
        folds=section("folds", "count", "seed", "same_halo_mpc"),
        code=code("assign_folds"),
    script:
        "../workflow/scripts/assign_folds.py"


rule train_hnn:
    """One fold of the hybrid network. After a kill, it resumes from its checkpoint."""
    input:
        **dataset_files(),
    output:
        **training_outputs(),
    log:
        "<results>/logs/train_hnn/{run}/{fold}.log",
    wildcard_constraints:
        run=r"hnn(\.[^/]+)?",
    conda:
        "../envs/training.yaml"
    threads: 1
    resources:
        mem_mb=needs(3000, per_gb=1, most=12000),
        runtime=needs(30, per_gb=0.02),
    params:
        run=run_settings,
        settings=section("hnn"),
        loading=loading(),
        code=code("train_hnn"),
    script:
        "../workflow/scripts/train_hnn.py"
