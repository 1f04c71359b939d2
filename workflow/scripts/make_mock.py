from pathlib import Path

from _job import start
from triaxis.mock.box import generate
from triaxis.mock.writer import write
from triaxis.simulations.settings import Mock

job = start()
settings = Mock(**job.params.mock)
write(generate(settings), Path(job.output[0]), settings)
