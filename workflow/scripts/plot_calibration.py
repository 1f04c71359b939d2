from _job import start
from triaxis.evaluation.results import Results
from triaxis.figures.calibration import draw_calibration
from triaxis.figures.gallery import Gallery

job = start()
results = Results(job.input.truth, job.input.predictions)
draw_calibration(Gallery(job.output.figures, results.origin()), results, "tensor")
