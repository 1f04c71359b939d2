from snakemake.utils import min_version

min_version("9.19")


# The settings: this folder's config.yaml, then the work folder's, then any --configfile.
configfile: Path(workflow.basedir) / "config.yaml"


if Path("config.yaml").exists():

    configfile: "config.yaml"


include: "rules/common.smk"
include: "rules/catalog.smk"
include: "rules/cutouts.smk"
include: "rules/shapes.smk"
include: "rules/images.smk"
include: "rules/graphs.smk"
include: "rules/profiles.smk"
include: "rules/training.smk"
include: "rules/evaluation.smk"
include: "rules/figures.smk"
include: "rules/predict.smk"


report: "workflow/report/workflow.rst"


rule all:
    default_target: True
    input:
        rules.write_report.output,


rule catalog:
    input:
        each_simulation(rules.select_clusters.output),


rule cutouts:
    input:
        each_simulation(rules.cut_out.output, particles=True),


rule shapes:
    input:
        each_simulation(rules.label_shapes.output),


rule images:
    input:
        each_simulation(rules.project_images.output, particles=True),


rule graphs:
    input:
        each_simulation(rules.build_graphs.output),


rule train:
    input:
        predictions(plan.scored),


rule scores:
    input:
        rules.score_models.output,
        rules.plot_accuracy.output,


rule ablation:
    input:
        gallery_target("Ablation", "a name under ablations.run, and a model that is trained"),


rule saliency:
    input:
        gallery_target("Saliency", "a snapshot, and an image among training.inputs"),


rule profiles:
    input:
        gallery_target("Profiles", "a snapshot, and y among training.inputs"),


rule predict:
    input:
        rules.predict_clusters.output,
