from .commands.classifier import NONE_OF_THESE as NONE_OF_THESE
from .commands.classifier import CommandClassifier as CommandClassifier
from .commands.features import Command as Command
from .commands.kalman import kalman_filter as kalman_filter
from .commands.segments import Segment as Segment
from .commands.segments import read_segments as read_segments
from .commands.segments import write_answers as write_answers
from .commands.takes import CommandModel as CommandModel
from .commands.takes import recognise_commands as recognise_commands
from .commands.takes import train_commands as train_commands
from .multimodal.fitting import fit_multimodal as fit_multimodal
from .multimodal.noise import degrade as degrade
from .multimodal.probes import linear_probe as linear_probe
from .multimodal.protocol import Experiment as Experiment
from .multimodal.protocol import run_protocol as run_protocol
from .multimodal.report import write_results as write_results
from .multimodal.rvtall import read_rvtall as read_rvtall
from .multimodal.system import MultimodalModel as MultimodalModel
from .multimodal.trials import Trial as Trial
from .multimodal.wav2vec import Embedder as Embedder
from .multimodal.wav2vec import centre_similarity as centre_similarity
from .multimodal.whisper import Transcriber as Transcriber
from .multimodal.whisper import word_accuracy as word_accuracy
from .series import Series as Series
from .series import lip_motion as lip_motion
from .training import Schedule as Schedule

write_report = write_results
