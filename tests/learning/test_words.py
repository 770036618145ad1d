import pytest

from bd.text.words import fold, stem, terms, words


@pytest.mark.parametrize(
    "forms",
    [
        "cache caches cached caching",
        "migrate migrates migrated migration migrations migrating",
        "retry retries retried retrying",
        "commit commits committed committing",
        "fail fails failed failing failure failures",
        "class classes",
        "status statuses",
        "string strings",
        "render renders rendered rendering",
        "write writes wrote written writing",
        "create created creating creates",
        "add adds added adding",
        "deploy deploys deployed deployment",
        "configuracao configuracoes configurar configurado configurando",
        "falha falhas falhou falhando falhar",
    ],
)
def test_the_forms_of_a_word_share_a_stem(forms: str) -> None:
    assert len({stem(word) for word in forms.split()}) == 1


@pytest.mark.parametrize("pair", ["user use", "string str", "port import", "test text", "speed sped", "reply rep"])
def test_different_words_keep_different_stems(pair: str) -> None:
    first, second = pair.split()
    assert stem(first) != stem(second)


def test_stems_stay_as_events_have_stored_them() -> None:
    text = "Retried migrations broke caching; deployment failures, configurações, validação, happily organization"
    assert " ".join(terms(text)) == "retry migr break cach deploy fail configur valid happi organiz"


def test_accents_and_case_fold_however_they_are_encoded() -> None:
    assert fold("REINCIDÊNCIA") == fold("reincide\u0302ncia") == "reincidencia"


def test_names_split_only_when_asked() -> None:
    assert words("parseHTTPDate max_size") == ["parsehttpdate", "max", "size"]
    assert words("parseHTTPDate URLs iOS", split_names=True) == ["parse", "http", "date", "urls", "ios"]


def test_terms_drop_the_stop_words_of_both_languages() -> None:
    assert terms("The tests don't pass, e o build não roda") == ["test", "pass", "build", "roda"]


def test_text_without_spaces_becomes_overlapping_pairs() -> None:
    assert words("db数据库 ошибка") == ["db", "数据", "据库", "ошибка"]
