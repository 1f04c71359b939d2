"""The title and caption of each kind of figure. A file KIND.DETAIL.png is of kind KIND."""

CAPTIONS = {
    "masses": ("Cluster masses", "M200c of the clusters (Delgado et al., figure 1)."),
    "tracers": (
        "Tracers of the shape",
        "The heaviest clusters along the box's z axis: dark matter, gas and subhalos of the group, "
        "with the 2-sigma ellipse of each tracer and R200c dashed (figure 2).",
    ),
    "morphologies": (
        "Morphologies",
        "Subhalos of four clusters of each morphology, along each axis of the box. The class is "
        "that of the view along z (figure 3).",
    ),
    "orientations": (
        "Orientations",
        "The line-of-sight component of the major axis in view 0, by morphology (figure 4).",
    ),
    "images": (
        "Images",
        "The heaviest, the median and the lightest cluster, normalised by equation 9 (figure 5).",
    ),
    "richness": ("Richness", "Member galaxies per cluster (figure 7)."),
    "subhalos_and_particles": (
        "Subhalos against particles",
        "Axis ratios from the subhalos and from all particles of the group. The paper finds them "
        "within 0.1 for 80% of clusters.",
    ),
    "predicted_and_true": (
        "Predicted against true",
        "View 0 of each test cluster. Grey bars span the seeds, and R² is over all views "
        "(figure 10).",
    ),
    "confusion": (
        "Orientation classes",
        "The share of each true class that gets each prediction, for all clusters and for false "
        "spheres. Brackets span the seeds (figure 11).",
    ),
    "within_threshold": (
        "Axes and orientation together",
        "Clusters with the right orientation and all three axes within a threshold (equation 12), "
        "read as a fraction and as a length. Dotted lines are each model's ceiling. One sphere "
        "guesses the orientation, and the other is told it (figure 12).",
    ),
    "coverage": ("Coverage", "How often the truth lies in each central interval."),
    "ranks": ("Ranks", "The rank of the truth among the samples. Flat means calibrated."),
    "coverage_by_mass": (
        "Coverage by mass",
        "68% and 90% intervals in thirds of the true M200c, with bootstrap errors. Choosing "
        "clusters by their true mass shifts the coverage of quantities that follow the mass, even "
        "for an exact posterior.",
    ),
    "reliability": ("Reliability", "How often a class is true, against its predicted probability."),
    "sharpness": (
        "Sharpness",
        "CRPS over the prior's, for one model given fewer inputs. 0 is perfect, and 1 is no gain.",
    ),
    "bias": (
        "Bias against mass",
        "Median and 16th to 84th percentiles of predicted / true - 1. Near the mass cut the prior "
        "pulls light clusters upwards.",
    ),
    "false_spheres": (
        "Finding false spheres",
        "Precision against recall, as the threshold on the probability varies. The dotted line is "
        "their share of all clusters.",
    ),
    "ablated_axes": (
        "Ablations: axes",
        "Equation 12 for the axes alone, with one input or one branch dropped (figure 13).",
    ),
    "ablated_confusion": ("Ablations: orientation", "Confusion matrices (figure 14)."),
    "ablated_all": (
        "All ablations",
        "Equation 12 with the right orientation, ordered by the value at 0.1 (figure 16).",
    ),
    "ablated_scores": ("Ablations: scores", "Each retrained model, with bootstrap errors."),
    "stacked": (
        "Stacked saliency",
        "Absolute gradients of one output with respect to the compressed brightness, scaled to "
        "each image's peak and averaged in bins of log M200c, whose counts are in brackets "
        "(figure 15). Colours follow the square root. The tensor model averages over rings, so "
        "each pixel of its small inner rings counts for more.",
    ),
    "clusters": (
        "Saliency of single clusters",
        "Rows are clusters, with their group and true orientation. The consensus keeps pixels "
        "that reach 0.1 in every channel (figures 17 to 22).",
    ),
    "profile_bias": (
        "Profile bias",
        "Median and 16th to 84th percentiles of predicted / true - 1. A scaled forest sees a field "
        "set by the true R200c, which gives the answer away.",
    ),
    "bias_by_mass": ("Profile bias by mass", "The same, in thirds of the true M200c."),
    "bias_by_state": ("Profile bias by dynamical state", "The same, for chi above and below 1."),
    "hydrostatic": (
        "Hydrostatic masses",
        "From the 3D gas, in the X-ray (n, T) and SZ (P, n) forms, beside the models' masses.",
    ),
    "concentration_bias": ("Concentration bias", "In ten bins of the predicted concentration."),
    "concentration_mass": ("The c-M relation", "In seven bins of each sample's own M200c."),
    "effects": (
        "What each observing effect costs",
        "The model retrained with no effect, with each alone, and with all.",
    ),
}
