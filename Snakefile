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
