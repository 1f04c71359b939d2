rule tabulate_truth:
    """The labels of every cluster and view that the models see, and a count of the others."""
    input:
        **dataset_files(profiles=True),
    output:
        "<results>/shared/truth.parquet",
    log:
        "<results>/logs/tabulate_truth.log",
    conda:
        "../envs/evaluation.yaml"
    resources:
        mem_mb=needs(2000, per_gb=0.5, most=8000),
        runtime=needs(10),
    params:
        run=plan.baseline.model_dump(mode="json"),
        min_galaxies=settings.folds.min_galaxies,
        code=code("tabulate_truth"),
    script:
        "../workflow/scripts/tabulate_truth.py"


rule score_models:
    """Out-of-fold scores of every model and baseline, on every simulation."""
    input:
        truth=rules.tabulate_truth.output[0],
        predictions=[*shape_predictions(), *profile_predictions()],
    output:
        scores=report(
            "<results>/reports/scores.csv", "../workflow/report/scores.rst", category="Scores"
        ),
        transfer="<results>/reports/transfer.csv",
    log:
        "<results>/logs/score_models.log",
    conda:
        "../envs/evaluation.yaml"
    resources:
        mem_mb=needs(2000, per_gb=0.5, most=8000),
        runtime=needs(15, per_gb=0.002),
    params:
        code=code("score_models"),
    script:
        "../workflow/scripts/score_models.py"


rule trace_saliency:
    """Gradients of each output with respect to the pixels, for view 0 of the test clusters."""
    input:
        **dataset_files(),
        bundles=fold_files(["{run}"], "bundle.json"),
    output:
        "<results>/models/{run}/saliency.parquet",
    log:
        "<results>/logs/trace_saliency/{run}.log",
    conda:
        "../envs/training.yaml"
    resources:
        mem_mb=needs(3000, per_gb=0.5, most=8000),
        runtime=needs(15, per_gb=0.003),
    params:
        run=run_settings,
        min_galaxies=settings.folds.min_galaxies,
        folds=settings.folds.tested,
        code=code("trace_saliency"),
    script:
        "../workflow/scripts/trace_saliency.py"
