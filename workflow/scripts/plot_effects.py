from _job import start
from triaxis.evaluation.metrics import SCORED_COLUMNS
from triaxis.evaluation.results import Results
from triaxis.evaluation.scores import HEADLINE
from triaxis.figures.ablation import draw_scores
from triaxis.figures.gallery import Gallery

job = start()
results = Results(job.input.truth, job.input.predictions, SCORED_COLUMNS)
runs = {name: name.partition(".effect.")[2] or "all effects" for name in results.predictions}
wanted = [*HEADLINE, ("total_500c_msun", "scatter")]
draw_scores(Gallery(job.output.figures, results.origin()), "effects", results, runs, wanted)
