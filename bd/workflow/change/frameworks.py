"""How each language's test frameworks declare, skip and check. Every field is a regular expression.

They search `Source.shape`, where comments are blank and each string reads `"___"`. The patterns of strength search an
assertion's tokens, joined by single spaces.
"""

from __future__ import annotations

from typing import NamedTuple

from bd.workflow.change.syntax import GO, JAVASCRIPT, JVM, PYTHON, RUST, Syntax

NEVER = "(?!)"


class Framework(NamedTuple):
    collected_path: str  # a file that the runner finds by default
    function: str  # these three capture `name`
    group: str
    value: str
    test_header: str  # searches a function's annotations and signature
    assertion: str
    exact: str
    vague: str
    skip: str  # whatever the circumstances
    conditional_skip: str
    table: str  # ends at the bracket that holds the cases
    annotation: str = NEVER
    setup_header: str = NEVER  # a function that runs before each test of its group
    uncollected_group: str = NEVER
    call: str = NEVER  # a test, group or hook that is declared by a call; captures `kind`
    focus: str = NEVER
    case: str = NEVER  # one case in an annotation of its own
    swallowing: str = NEVER  # opens a block in which a failure is lost
    closure: str = NEVER


_CHECKING_HELPER = r"_?(?:assert|check|verify|expect|ensure)(?:_\w+|[A-Z]\w*)"

_PYTHON = Framework(
    collected_path=r"^(?!(?:.*/)?(?:\.[^/]+|build|dist|venv)/)(?:.*/)?(?:test_[^/]*|[^/]*_test|tests)\.py$",
    function=r"\b(?:async +)?def +(?P<name>\w+)",
    group=r"\bclass +(?P<name>\w+)",
    value=r"(?m)^(?P<name>(?!pytestmark|__test__)\w+) *(?::[^=\n]+)?=(?!=)",
    annotation=r"@[\w.]+",
    test_header=r"^(?![\s\S]*@(?:pytest\.)?fixture)[\s\S]*\bdef +test",
    setup_header=r"autouse *= *True|def +(?:setUp\w*|asyncSetUp|setup(?:_method|_class|_module|_function)?)\b",
    uncollected_group=r"\Aclass +(?!Test)\w+(?:\((?:object)?\))?:|\Aclass +Test\w*:[\s\S]*?\n {4}def __init__",
    assertion=rf"\bassert\b|\braise +AssertionError|\b(?:{_CHECKING_HELPER}|raises|warns|deprecated_call|fail)(?=\()",
    exact=r"==|^assert(?:\w*Equals?|Is|RaisesRegex|_\w*(?:equal|with)) |match =| is (?!not)",
    vague=r" is not None(?: ,|$)|^assert (?:isinstance|callable|hasattr|type) \(|^assert(?:IsNotNone|IsInstance) "
    r"|(?:aises|warns) \( (?:Base)?Exception\b|>=? 0(?: ,|$)| or |\b(?:abs|delta|rel) = [1-9]\d*(?![\de])"
    r"| in . True , F",
    skip=r"\bmark\.(?:skip\b|xfail\b(?!\((?!\s*(?:\)|reason|strict|raises|run|True))))"
    r"|@(?:unittest\.)?(?:skip\b|expectedFailure)"
    r"|\bskip[iI]f\(\s*(?:True|1)\b|\bskipUnless\(\s*(?:False|0)\b|\b__test__ *= *False",
    conditional_skip=r"\bmark\.(?:skipif|xfail)|\bskip(?:If|Unless|Test)\(|\braise +(?:unittest\.)?SkipTest"
    r"|(?:\bpytest\.|(?<![\w.@]))(?:skip|xfail|importorskip)\(|\b(?:pytest\.exit|os\._exit)\(|(?m:^sys\.exit\(0?\))",
    table=r"\bparametrize\(\s*(?:\"_*\"|[(\[][^()\[\]]*[)\]])\s*,\s*[(\[]|\bparams *= *[(\[]|\bexpand\(\s*\["
    r"|\bfor\b[^\n:]*? in +[(\[{]",
    swallowing=r"\bwith +(?:contextlib\.)?suppress\([^)]*\b(?:AssertionError|Exception|BaseException)\b"
    r"|\bwith +[\w.]*[rR]aises\(AssertionError",
    closure=r"\b(?:async +)?def ",
)

_JAVASCRIPT = Framework(
    collected_path=r"(?:^|/)(?:__tests__|test)/|(?:^|[/._-])(?:test|spec)(?:-d)?\.\w+$|(?:^|/)test-[^/]*$",
    function=r"\bfunction\*? +(?P<name>[\w$]+)",
    group=NEVER,
    value=r"\b(?:const|let|var) +(?P<name>[\w$]+) *(?::[^=\n]+)?=(?!=)",
    call=r"(?:(?<![\w.$])|(?<=\bt\.)|(?<=\bDeno\.))[xf]?(?P<kind>it|test|specify|describe|suite|context"
    r"|before(?:Each|All)?)(?:\.\w+)*(?=\s*[(\"])",
    test_header=NEVER,
    assertion=rf"(?<![\w.$])(?:expect(?:\.soft)?|assert(?:\.\w+)*|{_CHECKING_HELPER})(?=[(<])"
    r"|\.(?:expect(?=\()|should\b)"
    r"|\bt\.(?:assert\.\w+|is|not|true|false|truthy|falsy|ok|like|regex|\w*[eE]qual|throws\w*|fail)(?=\()",
    exact=r"^(?!.* not \.)(?:.*\b(?:to(?:Be|Equal|StrictEqual|HaveLength|\w+CalledWith|\w*Snapshot)|eql|is"
    r"|(?:deep|strict|deepStrict)?[eE]qual) \(|.* ===? |.*toThrow\w* \( (?!\)))",
    vague=r"\btoBe(?:Defined|InstanceOf|TypeOf) |not \. toBe(?:Null|Undefined) |\btypeof |expect \. any(?:thing)? \("
    r"|!==? (?:undefined|null)|GreaterThan\w* \( (?:0|- 1) \)| \|\| |>=? 0 ",
    skip=r"\b(?:it|test|describe|suite|context)(?:\.\w+)*?\.(?:skip|todo|failing|fails|fixme)\b"
    r"|(?<![\w.])x(?:it|test|describe|context|specify)\b(?=[(.])|\.skipIf\(true|\.runIf\(false"
    r"|\"\s*,\s*\{[^{}]*\b(?:skip|todo|fails|expectFailure) *: *(?:true|\")",
    conditional_skip=r"\.(?:skipIf|runIf)\(|\b(?:t|this|ctx|context)\.(?:skip|todo)\(|(?<![\w.])pending\("
    r"|\b(?:it|test)\(\"_*\"\s*,\s*\{[^{}]*\b(?:skip|todo) *:(?! *false)|\bprocess\.exit\(0?\)",
    focus=r"\b(?:it|test|describe|suite|context)(?:\.\w+)*?\.only\b|(?<![\w.])f(?:it|describe)(?=\(\s*\")"
    r"|\"\s*,\s*\{[^{}]*\bonly *: *true",
    table=r"\.(?:each|for)\(\s*\[|\bof +\[",
    closure=r"\bfunction\b|=>\s*(?=\{)",
)

_GO = Framework(
    collected_path=r"^(?!(?:.*/)?(?:[._][^/]*|testdata)(?:/|$)).*_test\.go$",
    function=r"(?m)^func +(?:\([^)]*\) *)?(?P<name>\w+)",
    group=NEVER,
    value=r"(?m)^var +(?P<name>\w+)[^=\n]*=",
    test_header=r"\b(?:Test(?!Main\b)|Fuzz|Example)(?![a-z])\w*\(",
    setup_header=r"\b(?:TestMain|init|SetupTest|SetupSuite)\(",
    assertion=r"\b(?:t|tb|tt|b|f)\.(?:Error|Errorf|Fatal|Fatalf|Fail|FailNow)(?=\()"
    rf"|\b(?:(?:assert|require|is|qt|suite)\.(?!New\b|Run\b|T\b)[A-Z]\w*|Expect|{_CHECKING_HELPER})(?=\()",
    exact=r"^if (?!.* && ).*(?:!= (?!nil)|! \w+ \. (?:Deep)?Equal)|^\w+ \. (?:Equal\w*|Exactly|JSONEq|Len) ",
    vague=r"^\w+ \. (?:NotNil|NotEmpty|NotZero|IsType|NotPanics) |^if (?!err)\w+ (?:== (?:nil|0|\"\")|< 0)$",
    skip=NEVER,
    conditional_skip=r"\.Skip(?:f|Now)?\((?<!\bs\.Skip\()|\bos\.Exit\(0\)",
    table=r"\brange +\[\]\w+\{",
    closure=r"\bfunc *\(",
)

_RUST = Framework(
    collected_path=r"(?:^|/)(?:src|tests)/",
    function=r"\bfn +(?P<name>\w+)",
    group=r"\bmod +(?P<name>\w+)(?= *\{)",
    value=r"\b(?:const|static) +(?P<name>[A-Z_0-9]+) *:",
    annotation=r"#(?=\[)",
    test_header=r"#\[(?:\w+::)*(?:\w*test|test_case|quickcheck)\b",
    assertion=rf"\b(?:(?:debug_|prop_)?assert\w*!|panic!|{_CHECKING_HELPER})(?= ?[(\[{{])|\.assert\w*(?=\()",
    exact=r"^\w*assert_eq |==|^\w*snapshot",
    vague=r"\. is_(?:some|ok) \( \) (?:\)|,)|>=? 0 \)| \|\| (?<!\( \|\| )|^assert ! \( ! .* is_empty",
    skip=r"#\[ignore\b|#!?\[cfg\((?:all\(test, *)?(?:any\(\)|false|FALSE|not\(test\))",
    conditional_skip=r"#\[should_panic|#\[cfg_attr\([^\]]*\bignore|#!?\[cfg\((?!test\))|\bprocess::exit\(0\)",
    table=r"\bfor\b[^\n{]*? in +&?(?:vec!)?\[",
    case=r"#\[(?:case|test_case)\b[\w:]*\(",
    swallowing=r"\blet _ *= *(?:\w+::)*catch_unwind(?=\()",
    closure=r"\bfn |\|\s*(?=\{)",
)

_JVM = Framework(
    collected_path=r"(?:^|/)(?:src/\w*[tT]est\w*|tests?)/(?:.*/)?"
    r"(?:Test\w*\.java|\w*(?:Tests?|TestCase|IT)\.java|.*\.kt)$",
    function=r"(?:\bfun +(?:<[^>]*> *)?(?:\w+\.)?|\b(?:void|boolean|int|long|[A-Z]\w*(?:<[^(){};=]*>)?(?:\[\])*) +)"
    r"(?P<name>\w+|\"_*\")(?=\()",
    group=r"(?<![.:])\bclass +(?P<name>\w+)",
    value=NEVER,
    annotation=r"@[\w.:]+",
    test_header=r"^(?![^(]*\b(?:private|static)\b)"
    r"(?:[\s\S]*@(?:[\w.]+\.)?(?:\w*Test|TestFactory|TestTemplate|Theory)\b)",
    setup_header=r"@Before\w*|\bsetUp\(",
    uncollected_group=r"\A(?:\w+ +)*abstract +class",
    assertion=rf"\b(?:assert\w*|fail|verify|{_CHECKING_HELPER})(?=\s*[({{<])|\bassert |\bshould[A-Z]\w*(?= [^=])",
    exact=r"^assert(?:\w*(?<!Not)Equals|Same) |\b(?:isEqualTo|containsExactly\w*|hasMessage|equalTo|shouldBe) |==",
    vague=r"^assert(?:NotNull|DoesNotThrow|InstanceOf) |\. is(?:NotNull|NotEmpty|InstanceOf) \([^(]*$|!= null \)| \|\| "
    r"|^assertThrows \( (?:Exception|Throwable) ",
    skip=r"@(?:[\w.]+\.)?(?:Disabled|Ignore)\b|@Test\([^)]*enabled *= *false|\bassume(?:True\(false|False\(true)",
    conditional_skip=r"@(?:[\w.]+\.)?(?:Disabled|Enabled)\w+|\bassum(?:e[A-Z]\w*|ingThat)\(|@Test\([^)]*expected\w* *="
    r"|\bAssumptions\.abort\(|\bSystem\.exit\(0\)",
    table=r"@\w+Source\(\s*(?:\w+ *= *)?[{\[]|\b(?:Stream|List)\.of\((?=\s*(?:Arguments|arguments))",
    swallowing=r"\brunCatching *(?=\{)",
    closure=r"->\s*(?=\{)|\bnew +\w+\([^)]*\) *(?=\{)|\bfun ",
)

FRAMEWORKS: dict[Syntax, Framework] = {PYTHON: _PYTHON, JAVASCRIPT: _JAVASCRIPT, GO: _GO, RUST: _RUST, JVM: _JVM}
