from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest

from procbench import BACKGROUND, Caption, InputError, Video, metrics
from procbench_methods.discovery.alayrac.diffrac import Diffrac, place_steps
from procbench_methods.discovery.alayrac.method import Alayrac, AlayracVideo
from procbench_methods.discovery.alayrac.phrases import verb_objects
from procbench_methods.discovery.alayrac.script import find_script
from procbench_methods.discovery.baselines import Uniform
from tests.methods.planted import act_out, discover


def captions(*texts, **details):
    return tuple(Caption(10 * n, 10 * n + 2, text, **details) for n, text in enumerate(texts))


def tokens(*texts):
    return [token.text for token in verb_objects(captions(*texts))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Now loosen the lug nuts.", ["loosen nut"]),
        ("We're going to jack up the car, then add oil", ["jack car", "add oil"]),
        ("<i>Pour</i> all of the water into the pot [music]", ["pour water"]),
        ("open the hood lift the prop", ["open hood", "lift prop"]),
        ("I\u2019ll crack 2 eggs carefully", ["crack egg"]),
        ("Tighten it. This is the jack. Thanks for watching!", []),
        ("", []),
        ("the", []),
        ("cut the", []),
    ],
)
def test_verb_objects(text, expected):
    assert tokens(text) == expected


@pytest.mark.parametrize(
    "forms",
    [
        ("slice the tomato", "slicing the tomatoes", "sliced a tomato"),
        ("chop the berry", "chopping some berries", "chops the berries"),
        ("press the glass", "pressed the glasses", "presses a glass"),
        ("add the seed", "adding the seeds", "added seeds"),
    ],
)
def test_inflections_are_one_token(forms):
    found = tokens(*forms)
    assert found == [found[0]] * 3


def test_a_phrase_may_span_captions_and_takes_the_time_of_its_verb():
    found = verb_objects(captions("so then we lower the", "car", "and pack", "the jack", "add oil"))
    assert [(t.text, t.start) for t in found] == [
        ("lower car", 0),
        ("pack jack", 20),
        ("add oil", 40),
    ]


def test_the_script_has_common_tokens_at_their_last_mention():
    spoken = [["B b", "A a", "B b", "C c"], ["A a", "rare", "B b"], ["A a", "B b", "C c"], []]
    videos = [Video("v", 50, narration=captions(*texts, parsed=True)) for texts in spoken]
    script = find_script(videos, 9, 3, np.random.default_rng(0))
    assert [step[0].text for step in script] == ["A a", "B b", "C c"]
    starts = [[mention and mention.start for mention in step] for step in script]
    assert starts == [[10, 0, 0, None], [20, 20, 10, None], [30, None, 20, None]]


def test_narration_without_phrases_is_refused_with_the_remedy():
    video = Video.from_features("a", np.eye(4), narration=captions("[music]"))
    with pytest.raises(InputError, match="alayrac-video"):
        discover(Alayrac(), [video], 2)


def test_cost_equals_literal_ridge_regression():
    rng = np.random.default_rng(0)
    videos = [rng.normal(2, 3, (rows, 4)) for rows in (7, 9, 2)]
    problem = Diffrac(videos, np.zeros((3, 18)))
    segments = problem.cheapest(rng.random((3, 18)))
    features = np.concatenate(videos) - np.concatenate(videos).mean(axis=0)
    features /= np.sqrt((features**2).sum(axis=1).mean())
    design = np.block([[features, np.ones((18, 1))], [np.sqrt(18 / 9) * np.eye(4, 5)]])
    target = np.vstack([problem.indicator(segments).T, np.zeros((4, 3))])
    assert problem.cost(segments) == pytest.approx(np.linalg.lstsq(design, target)[1].sum())


def test_frank_wolfe_finds_the_best_assignment_of_a_clear_case():
    rng = np.random.default_rng(0)
    videos = [rng.normal(0, 0.05, (5, 2)) for _ in range(3)]
    for video, places in zip(videos, [[0, 3], [1, 2], [2, 4]], strict=True):
        video[places] += np.eye(2)
    problem = Diffrac(videos, np.zeros((2, 15)))
    every = product(*(combinations(range(start, start + 5), 2) for start in (0, 5, 10)))
    best = min((np.ravel(choice) for choice in every), key=problem.cost)
    found = place_steps(problem, 650, rng)
    assert np.flatnonzero(found != BACKGROUND).tolist() == best.tolist()


def padded_scripts():
    rng = np.random.default_rng(0)
    gaps = [rng.multinomial(8, rng.dirichlet(np.ones(5))) for _ in range(20)]
    return [np.insert([BACKGROUND] * 8, np.cumsum(gap[:4]), range(4)).tolist() for gap in gaps]


def test_video_alone_beats_uniform_when_steps_look_different():
    videos, truth = act_out(padded_scripts())
    ours, uniform = (discover(method, videos, 4).labels for method in (AlayracVideo(), Uniform()))
    assert all(labels[labels != BACKGROUND].tolist() == [0, 1, 2, 3] for labels in ours)
    assert metrics.step_f1(truth, ours) > metrics.step_f1(truth, uniform) + 0.2


def test_narration_helps_when_steps_look_alike():
    lines = ["Loosen the nuts.", "Now raise the car.", "Swap the wheel.", "Tighten the nuts."]
    silent, truth = act_out(padded_scripts(), appearances=[0, 0, 0, 0])
    videos = []
    for video, steps in zip(silent, truth, strict=True):
        starts = [float(np.argmax(steps == step)) for step in range(4)]
        narration = [Caption(t - 1, t, line) for t, line in zip(starts, lines, strict=True)]
        videos.append(replace(video, narration=tuple(narration)))
    told, untold = (discover(method, videos, 4).labels for method in (Alayrac(), AlayracVideo()))
    assert metrics.step_f1(truth, told) > max(0.8, metrics.step_f1(truth, untold) + 0.15)
