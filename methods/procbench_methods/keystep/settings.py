"""The parameters of `keystep`."""

from pydantic import Field

from procbench_methods.keystep.embedding import Embedding


class Settings(Embedding):
    restarts: int = Field(8, ge=1, description="Starts, from appearance alone to mostly time")
    discriminate: bool = Field(True, description="Damp the directions that vary within steps")
    held_out: bool = Field(True, description="Decode each video with a model of the others")
    order: bool = Field(True, description="Start from time too, and learn which step follows which")
    once: bool = Field(True, description="Expect each step about once a video")
    background: bool = Field(True, description="Allow pauses that belong to no step")
    parts: int = Field(4, ge=1, le=6, description="Parts of a step, each with its own appearance")
    timing: bool = Field(True, description="Learn each step's length, and the pauses after it")
    consensus: bool = Field(True, description="Average the starts' fits, not keep the likeliest")
    cycles: bool = Field(True, description="Find several cycles of the job in one video")
    refine: bool = Field(True, description="Move each boundary to the best segment near it")
