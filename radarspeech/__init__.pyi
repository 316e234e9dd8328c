from .errors import RadarSpeechError as RadarSpeechError
from .errors import RadarSpeechWarning as RadarSpeechWarning
from .io.audio import read_audio as read_audio
from .io.audio import write_audio as write_audio
from .io.capture import read_capture as read_capture
from .io.tracks import read_lips as read_lips
from .io.tracks import read_pitch as read_pitch
from .io.tracks import write_track as write_track
from .lips.tracker import track_lips as track_lips
from .metrics import compare_pitch as compare_pitch
from .praat import praat_pitch as praat_pitch
from .radar.demodulation import demodulate as demodulate
from .radar.diagnosis import diagnose as diagnose
from .radar.pitch import track_pitch as track_pitch
from .radar.simulation import RadarScene as RadarScene
from .radar.simulation import simulate as simulate
from .radar.vmd import vmd as vmd
from .signals import Audio as Audio
from .signals import Capture as Capture
from .signals import LipTrack as LipTrack
from .signals import PitchTrack as PitchTrack

__version__: str
