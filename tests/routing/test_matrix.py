from functools import partial

import pytest

from bd.errors import InvalidFile
from bd.routing import matrix
from bd.routing.chain import build_chain
from bd.routing.classifier.labels import CATEGORIES, UNKNOWN
from bd.skills.folders import Places
from bd.skills.registry import Registry
from bd.text.cache import cached
from tests.support import PROJECT

uncached = partial(cached, None)


@pytest.fixture(scope="module")
def shipped():
    return matrix.load(None, uncached)


@pytest.fixture(scope="module")
def registry():
    return Registry.load(Places(), uncached)


@pytest.fixture
def override(tmp_path):
    def load(content, name="routing.yaml"):
        (tmp_path / "workflows").mkdir(exist_ok=True)
        (tmp_path / "workflows" / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return matrix.load(str(tmp_path), uncached)

    return load


def test_every_shipped_chain_is_sound_and_fits_its_budget_in_full(shipped, registry):
    assert set(shipped["categories"]) == {*CATEGORIES, UNKNOWN}
    cases = [(category, None, "") for category in shipped["categories"]]
    for rule in shipped["compositions"].values():
        mode, cue = next(iter(rule["modes"]), None), next(iter(rule["when"]), "")
        cases += [(category, mode, cue) for category in rule["categories"]]
    compositions, used = set(), set()
    for category, mode, cue in cases:
        for text in (cue, f"which library {cue}"):
            recipe = matrix.recipe_for(shipped, category, mode, text)
            chain = build_chain(recipe.skills, recipe.budget, registry.get)
            assert (chain.faults(), chain.compressions) == ([], 0), recipe
            compositions.add(recipe.composition)
            used.update(recipe.skills)
    assert compositions == {None, *shipped["compositions"]}
    assert used == {skill.name for skill in registry.all()} - {"bd-loop"}
    assert registry.problems == []


def test_dependencies_of_shipped_skills_exist_and_agree_with_the_matrix(shipped, registry):
    assert [name for skill in registry.all() for name in skill.after if not registry.get(name)] == []
    for row in shipped["categories"].values():
        assert [step.skill for step in build_chain(row["chain"], row["budget"], registry.get).steps] == row["chain"]


@pytest.mark.parametrize(
    ("category", "mode", "text", "composition"),
    [
        ("new_project", "IMPLEMENT", "Crie um site animado", "web_cinematic"),
        ("new_project", "IMPLEMENT", "a Three.js showroom page", "webgl_experience"),
        ("new_project", "IMPLEMENT", "check the viability of a dog-walking app", "new_project_discovery"),
        ("new_feature", "IMPLEMENT", "add an admin panel with forms for products", "fullstack_crud"),
        ("new_feature", "IMPLEMENT", "offline mode for the Android app", "mobile_app"),
        ("new_feature", "IMPLEMENT", "resumo com IA", "ai_ml_feature"),
        ("new_feature", "IMPLEMENT", "add REST endpoints for orders", "api_backend"),
        ("new_feature", "IMPLEMENT", "ingest orders into the data warehouse", "data_system"),
        ("new_feature", "IMPLEMENT", "aí eu ia adicionar busca", None),
        ("new_feature", "IMPLEMENT", "show the rest of the animals in a rapid format", None),
        ("new_feature", "IMPLEMENT", "a green button on the page", "looks"),
        ("new_feature", "IMPLEMENT", "a green button that sends the form", "fullstack_crud"),
        ("new_feature", "IMPLEMENT", "a grid in @lib/home.dart:12", "mobile_app"),
        ("debug", "DEBUG", "the API hangs", "debug_session"),
        ("refactor", "REFACTOR", "split it", "refactor_safe"),
        ("security_audit", "REVIEW", "audit it", "security_audit"),
        ("devops", "IMPLEMENT", "ship it", "devops_delivery"),
        ("plan", "DESIGN", "architecture for the MVP", "design_decision"),
        ("plan", "TRIAGE", "what next", "backlog_triage"),
        ("document", "IMPLEMENT", "document the API", None),
    ],
)
def test_the_domain_picks_the_composition(shipped, category, mode, text, composition):
    assert matrix.recipe_for(shipped, category, mode, text).composition == composition


def test_research_comes_first_and_design_before_code(shipped, registry):
    recipe = matrix.recipe_for(shipped, "new_feature", "IMPLEMENT", "integrate with their webhooks")
    assert [step.skill for step in build_chain(recipe.skills, recipe.budget, registry.get).steps] == [
        *("deep-research", "software-architect", "requirement-analyzer"),
        *("api-designer", "backend-engineer", "unit-test-engineer"),
    ]


def test_an_override_changes_only_the_keys_that_it_names(shipped, override):
    merged = override("categories:\n  bug:\n    budget: 700\n")
    assert merged["categories"]["bug"] == {**shipped["categories"]["bug"], "budget": 700}
    assert merged["categories"]["review"] == shipped["categories"]["review"]
    assert matrix.recipe_for(merged, "bug", "DEBUG", "x")[::2] == ("debug_session", 700)


def test_a_categorys_edits_hold_inside_a_composition(override):
    merged = override("categories: {new_feature: {add: [professor-mode], drop: [api-designer]}}")
    skills = matrix.recipe_for(merged, "new_feature", "IMPLEMENT", "an endpoint").skills
    assert skills[-1] == "professor-mode" and "api-designer" not in skills


def test_a_project_adds_and_disables_compositions(override):
    merged = override(
        "compositions:\n"
        "  billing: {categories: new_feature, when: [invoice], chain: [ledger], budget: 50, quality_gates: [Clarity]}\n"
        "  mobile_app: {enabled: false}\n"
    )
    gates = ["security", "style", "completeness", "clarity"]
    assert matrix.recipe_for(merged, "new_feature", "IMPLEMENT", "invoices API") == ("billing", ["ledger"], 50, gates)
    assert matrix.recipe_for(merged, "new_feature", "IMPLEMENT", "on Android").composition is None


@pytest.mark.parametrize(
    "content",
    [
        "categories:\r\n  new_feature:\r\n    budget: 900\r\n    chain: [bug-hunter, a]\r\n".encode("utf-16"),
        "Categories:\n  New Feature:\n    Budget: '900'\n    CHAIN: Bug Hunter, a\n",
        "categories:\n  new-feature:\n    budget: 900\n    add:\n    chain: [skills/bug-hunter, a]\n  bug:\n",
    ],
)
def test_an_override_reads_the_same_however_it_was_written(override, content):
    row = override(content, "routing.yml")["categories"]["new_feature"]
    assert (row["budget"], row["chain"]) == (900, ["bug-hunter", "a"])


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("categories:\n  bugs:\n    budget: 1\n", 2, "'bugs' is not a category"),
        ("categories:\n  bug:\n    budjet: 1\n", 3, "unknown key"),
        ("categories:\n  bug:\n    budget: 2.000\n", 3, "write digits only"),
        ("categories:\n  bug:\n    budget: 0\n", 3, "not a number of tokens"),
        ("categories:\n  bug:\n    budget: true\n", 3, "not a number of tokens"),
        ("categories:\n  bug:\n    chain: [{a: b}]\n", 3, "expected the name of a skill"),
        ("bug:\n  budget: 1\n", 1, "unknown key"),
        ("compositions:\n  mobile_ap:\n    budget: 1\n", 2, "would never apply"),
        ("stacks:\n  go: {categories: bug}\n", 2, "empty `has`"),
        ("examples:\n  - {text: x, category: bug, mode: FIX}\n", 2, "'FIX' is not a mode"),
    ],
)
def test_a_faulty_override_is_refused_by_line_and_cause(override, content, line, cause):
    with pytest.raises(InvalidFile) as refusal:
        override(content)
    assert refusal.value.line == line and cause in refusal.value.cause


def test_the_manuals_example_is_a_working_override(override):
    manual = (PROJECT / "docs/routing.md").read_text(encoding="utf-8")
    merged = override(manual.split("```yaml\n")[1].split("```")[0])
    assert matrix.recipe_for(merged, "bug", "DEBUG", "refunds fail").composition == "billing"
    assert merged["examples"] == [["Rotate the signing keys", "devops", "IMPLEMENT"]]
