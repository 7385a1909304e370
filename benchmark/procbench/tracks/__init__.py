"""The tracks: for each, what a method is given, what it may answer, and how that is scored.

A new track is a module here with a `TrackProtocol`, an entry in `TRACKS`, and its name in
`contracts.specs.TrackName`.
"""

from collections.abc import Mapping
from types import MappingProxyType

from procbench.tracks.completion import CompletionTrack
from procbench.tracks.discovery import DiscoveryTrack
from procbench.tracks.protocol import TrackProtocol
from procbench.tracks.recognition import RecognitionTrack

DISCOVERY = DiscoveryTrack()
COMPLETION = CompletionTrack()
RECOGNITION = RecognitionTrack()

TRACKS: Mapping[str, TrackProtocol] = MappingProxyType(
    {track.name: track for track in (DISCOVERY, COMPLETION, RECOGNITION)}
)
"""Each `Track` by its name, in the order in which pages show them."""
