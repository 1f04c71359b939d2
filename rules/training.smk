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
        "../envs/tables.yaml"
    resources:
        mem_mb=needs(1000),
        runtime=needs(5),
    params:
        folds=section("folds", "count", "seed", "same_halo_mpc"),
        code=code("assign_folds"),
    script:
        "../workflow/scripts/assign_folds.py"


rule train_tensor:
    """One fold of the tensor model. Like every training job, it resumes after a kill."""
    input:
        **dataset_files(profiles=True),
    output:
        **training_outputs(),
    log:
        "<results>/logs/train_tensor/{run}/{fold}.log",
    wildcard_constraints:
        run=r"tensor(\.[^/]+)?",
    conda:
        "../envs/training.yaml"
    threads: 1
    resources:
        mem_mb=needs(3000, per_gb=1, most=12000),
        runtime=needs(20, per_gb=0.005),
    params:
        run=run_settings,
        settings=section("tensor"),
        min_galaxies=settings.folds.min_galaxies,
        code=code("train_tensor"),
    script:
        "../workflow/scripts/train_tensor.py"


rule train_hnn:
    """One fold of the hybrid network."""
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
        runtime=needs(30, per_gb=0.03),
    params:
        run=run_settings,
        settings=section("hnn"),
        min_galaxies=settings.folds.min_galaxies,
        code=code("train_hnn"),
    script:
        "../workflow/scripts/train_hnn.py"


rule train_forest:
    """One fold of the autoencoder and its random forest."""
    input:
        **dataset_files(profiles=True),
    output:
        **training_outputs(),
    log:
        "<results>/logs/train_forest/{run}/{fold}.log",
    wildcard_constraints:
        run=r"forest(\.[^/]+)?",
    conda:
        "../envs/training.yaml"
    threads: 1
    resources:
        mem_mb=needs(3000, per_gb=1, most=12000),
        runtime=needs(30, per_gb=0.03),
    params:
        run=run_settings,
        settings=section("forest"),
        min_galaxies=settings.folds.min_galaxies,
        code=code("train_forest"),
    script:
        "../workflow/scripts/train_forest.py"


rule predict_subsets:
    """The tensor model's predictions from some of its inputs."""
    input:
        **dataset_files(profiles=True),
        bundle=bundle_files("tensor", "{fold}"),
    output:
        "<results>/models/tensor/fold_{fold}/subsets.parquet",
    log:
        "<results>/logs/predict_subsets/{fold}.log",
    conda:
        "../envs/training.yaml"
    resources:
        mem_mb=needs(3000, per_gb=0.5, most=8000),
        runtime=needs(15, per_gb=0.002),
    params:
        run=plan.baseline.model_dump(mode="json"),
        min_galaxies=settings.folds.min_galaxies,
        code=code("predict_subsets"),
    script:
        "../workflow/scripts/predict_subsets.py"


rule fit_shape_baselines:
    """The spherical guesses, lengths from mass alone, and a linear fit on moments."""
    input:
        **dataset_files(),
    output:
        "<results>/models/baselines/shapes.parquet",
    log:
        "<results>/logs/fit_shape_baselines.log",
    conda:
        "../envs/evaluation.yaml"
    resources:
        mem_mb=needs(2000, per_gb=0.5, most=8000),
        runtime=needs(15, per_gb=0.005),
    params:
        run=plan.baseline.model_dump(mode="json"),
        min_galaxies=settings.folds.min_galaxies,
        folds=settings.folds.tested,
        code=code("fit_shape_baselines"),
    script:
        "../workflow/scripts/fit_shape_baselines.py"


rule fit_profile_baselines:
    """The Y-M relation and the hydrostatic masses."""
    input:
        **dataset_files(profiles=True),
    output:
        "<results>/models/baselines/profiles.parquet",
    log:
        "<results>/logs/fit_profile_baselines.log",
    conda:
        "../envs/evaluation.yaml"
    resources:
        mem_mb=needs(2000, per_gb=0.5, most=8000),
        runtime=needs(15, per_gb=0.002),
    params:
        run=plan.baseline.model_dump(mode="json"),
        min_galaxies=settings.folds.min_galaxies,
        folds=settings.folds.tested,
        code=code("fit_profile_baselines"),
    script:
        "../workflow/scripts/fit_profile_baselines.py"
