rule predict_clusters:
    """Measure the observed clusters that predict.clusters lists."""
    input:
        clusters=observed_clusters,
        bundles=predicting_bundles,
    output:
        "<results>/predictions.csv",
    log:
        "<results>/logs/predict_clusters.log",
    conda:
        "../envs/training.yaml"
    resources:
        mem_mb=needs(4000),
        runtime=needs(60),
    params:
        model=settings.predict.model,
        code=code("predict_clusters"),
    script:
        "../workflow/scripts/predict_clusters.py"
