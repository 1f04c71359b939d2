from _job import start
from _training import prepare
from triaxis.models.fold import weights_of, write_fold
from triaxis.models.hnn.settings import Hnn
from triaxis.models.hnn.training import predict, train

job = start()
dataset, split, run, folder, checkpoint = prepare(job)
network, history = train(dataset, split, run, Hnn(**job.params.settings), checkpoint)
details = {"network": network.arguments, "settings": job.params.settings}
predictions = predict(network, dataset, split.test)
write_fold(folder, dataset, split, run, details, weights_of(network), history, predictions)
checkpoint.path.unlink(missing_ok=True)
