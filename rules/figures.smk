rule plot_sample:
    """The clusters of the first simulation that the models train on."""
    input:
        truth=rules.tabulate_truth.output[0],
        subhalos=of_sample(rules.select_clusters.output.subhalos),
        cutouts=of_sample(rules.cut_out.output, particles=True),
        images=of_sample(rules.project_images.output, particles=True),
    output:
        figures=gallery("sample"),
    log:
        "<results>/logs/plot_sample.log",
    conda:
        "../envs/evaluation.yaml"
    resources:
        mem_mb=needs(2000, per_gb=0.5, most=8000),
        runtime=needs(15),
    params:
        simulation=plan.sample,
        captions=CAPTIONS,
        code=code("plot_sample"),
    script:
        "../workflow/scripts/plot_sample.py"


rule plot_accuracy:
    """Predicted against true, confusion matrices and equation 12."""
    input:
        truth=rules.tabulate_truth.output[0],
        predictions=[*predictions(plan.main + plan.repeats), *rules.fit_shape_baselines.output],
    output:
        figures=gallery("accuracy"),
    log:
        "<results>/logs/plot_accuracy.log",
    conda:
        "../envs/evaluation.yaml"
    resources:
        mem_mb=needs(2000, per_gb=0.5, most=8000),
        runtime=needs(15),
    params:
        models=settings.training.models,
        captions=CAPTIONS,
        code=code("plot_accuracy"),
    script:
        "../workflow/scripts/plot_accuracy.py"


rule plot_calibration:
    """Coverage, ranks, reliability, sharpness and bias of the tensor model."""
    input:
        truth=rules.tabulate_truth.output[0],
        predictions=[*predictions(plan.tensor), *subset_predictions()],
    output:
        figures=gallery("calibration"),
    log:
        "<results>/logs/plot_calibration.log",
    conda:
        "../envs/evaluation.yaml"
    resources:
        mem_mb=needs(2000, per_gb=0.5, most=8000),
        runtime=needs(15),
    params:
        captions=CAPTIONS,
        code=code("plot_calibration"),
    script:
        "../workflow/scripts/plot_calibration.py"


rule plot_ablations:
    """Each model without some of its inputs."""
    input:
        truth=rules.tabulate_truth.output[0],
        predictions=[*predictions(plan.ablations), *rules.fit_shape_baselines.output],
    output:
        figures=gallery("ablation"),
    log:
        "<results>/logs/plot_ablations.log",
    conda:
        "../envs/evaluation.yaml"
    resources:
        mem_mb=needs(2000, per_gb=0.5, most=8000),
        runtime=needs(15),
    params:
        models=sorted({run.model for run in plan.ablations}),
        simple=[run.name for run in plan.ablations if plan.is_simple(run)],
        captions=CAPTIONS,
        code=code("plot_ablations"),
    script:
        "../workflow/scripts/plot_ablations.py"


rule plot_saliency:
    """Stacked and single saliency maps."""
    input:
        truth=rules.tabulate_truth.output[0],
        maps=expand(rules.trace_saliency.output, run=names(plan.with_saliency)),
    output:
        figures=gallery("saliency"),
    log:
        "<results>/logs/plot_saliency.log",
    conda:
        "../envs/evaluation.yaml"
    resources:
        mem_mb=needs(2000, per_gb=0.5, most=8000),
        runtime=needs(15),
    params:
        captions=CAPTIONS,
        code=code("plot_saliency"),
    script:
        "../workflow/scripts/plot_saliency.py"


rule plot_profiles:
    """Bias and scatter of the mass profiles."""
    input:
        truth=rules.tabulate_truth.output[0],
        predictions=[*predictions(plan.tensor), *subset_predictions(), *profile_predictions()],
    output:
        figures=gallery("profiles"),
    log:
        "<results>/logs/plot_profiles.log",
    conda:
        "../envs/evaluation.yaml"
    resources:
        mem_mb=needs(2000, per_gb=0.5, most=8000),
        runtime=needs(15),
    params:
        captions=CAPTIONS,
        code=code("plot_profiles"),
    script:
        "../workflow/scripts/plot_profiles.py"


rule plot_effects:
    """What each observing effect costs."""
    input:
        truth=rules.tabulate_truth.output[0],
        predictions=predictions(plan.effects),
    output:
        figures=gallery("observing"),
    log:
        "<results>/logs/plot_effects.log",
    conda:
        "../envs/evaluation.yaml"
    resources:
        mem_mb=needs(2000, per_gb=0.5, most=8000),
        runtime=needs(15),
    params:
        captions=CAPTIONS,
        code=code("plot_effects"),
    script:
        "../workflow/scripts/plot_effects.py"


rule write_report:
    """One page with everything."""
    input:
        truth=rules.tabulate_truth.output[0],
        scores=rules.score_models.output.scores,
        galleries=list(sections().values()),
        bundle=fold_files(names(plan.main), "bundle.json")[0],
        template=Path(workflow.basedir) / "workflow" / "report" / "report.html",
    output:
        "<results>/report.html",
    log:
        "<results>/logs/write_report.log",
    localrule: True
    conda:
        "../envs/evaluation.yaml"
    resources:
        mem_mb=needs(2000),
        runtime=needs(10),
    params:
        sections=list(sections()),
        settings=settings.model_dump(mode="json"),
        versions={"snakemake": snakemake.__version__},
        code=code("write_report"),
    script:
        "../workflow/scripts/write_report.py"
