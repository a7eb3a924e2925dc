"""Translation of a small subset of Python to R and MATLAB, so that a script is written once.

The subset has one statement on each line: assignment to a name, a call, `if`, `elif`, `else`,
`for NAME in VECTOR` and `break`. Expressions have numbers, plain strings, arithmetic, comparisons,
`and`, `or`, `not`, calls by position, and `vector[mask]`. Vectors are operated on elementwise. Each
language's template defines the functions that it lacks.
"""

import ast
from dataclasses import dataclass

INDENT = 4
# R's text of each operator, MATLAB's, and its precedence in both.
OPERATORS: dict[type, tuple[str, str, int]] = {
    ast.Or: ("||", "||", 1),
    ast.And: ("&&", "&&", 2),
    ast.Eq: ("==", "==", 3),
    ast.NotEq: ("!=", "~=", 3),
    ast.Lt: ("<", "<", 3),
    ast.LtE: ("<=", "<=", 3),
    ast.Gt: (">", ">", 3),
    ast.GtE: (">=", ">=", 3),
    ast.Add: ("+", "+", 4),
    ast.Sub: ("-", "-", 4),
    ast.Mult: ("*", ".*", 5),
    ast.Div: ("/", "./", 5),
    ast.Pow: ("^", ".^", 7),
}
UNARY_PRECEDENCE = 6
ATOM_PRECEDENCE = 8


def translate_program(program: str, language: str) -> str:
    """Return `program` in "python", "r" or "matlab".

    Raises
    ------
    SyntaxError
        If a line is outside the subset.

    Examples
    --------
    >>> print(translate_program("if not a:\\n    b = (x - 1) ** 2", "matlab"))
    if ~a
        b = (x - 1).^2;
    end
    """
    if language == "python":
        return program
    translator, output, depth = _Translator(language == "r"), [], 0
    has_gap = False
    for line in [*program.splitlines(), "pass"]:
        text = line.strip()
        if not text:
            has_gap = True
            continue
        indent = (len(line) - len(line.lstrip())) // INDENT
        continues_block = text.startswith(("elif ", "else:"))
        while depth > indent + continues_block:
            depth -= 1
            output.append(" " * INDENT * depth + ("}" if translator.is_r else "end"))
        if text != "pass":
            output += [""] if has_gap else []
            output.append(" " * INDENT * indent + translator.translate_statement(text))
        depth = indent + (text.endswith(":") and not text.startswith("#"))
        has_gap = False
    return "\n".join(output)


@dataclass(frozen=True)
class _Translator:
    is_r: bool

    def translate_statement(self, text: str) -> str:
        if text.startswith("#"):
            return text if self.is_r else "%" + text[1:]
        if text == "else:":
            return "} else {" if self.is_r else "else"
        is_elif = text.startswith("elif ")
        source = text.removeprefix("el") if is_elif else text
        match ast.parse(source + " pass" if text.endswith(":") else source).body[0]:
            case ast.If(test):
                condition = self._translate_expression(test)
                if self.is_r:
                    return f"{'} else ' if is_elif else ''}if ({condition}) {{"
                return f"{'elseif' if is_elif else 'if'} {condition}"
            case ast.For(ast.Name(name), vector):
                values = self._translate_expression(vector)
                return f"for ({name} in {values}) {{" if self.is_r else f"for {name} = {values}'"
            case ast.Assign([ast.Name(name)], value):
                expression = self._translate_expression(value)
                return f"{name} <- {expression}" if self.is_r else f"{name} = {expression};"
            case ast.Expr(call):
                return self._translate_expression(call) + ("" if self.is_r else ";")
            case ast.Break():
                return "break"
        raise SyntaxError(f"The statement {text!r} is outside the translated subset.")

    def _translate_expression(self, node: ast.expr, min_precedence: int = 0) -> str:
        """Return the text of `node`, in parentheses if it binds less than `min_precedence`."""
        translate, precedence = self._translate_expression, ATOM_PRECEDENCE
        match node:
            case ast.Name(name):
                text = name
            case ast.Constant(bool(value)):
                text = str(value).upper() if self.is_r else str(value).lower()
            case ast.Constant(value):
                text = repr(value)
            case ast.Call(ast.Name(name), arguments, []):
                text = f"{name}({', '.join(map(translate, arguments))})"
            case ast.Subscript(vector, mask) if self.is_r:
                text = f"{translate(vector, ATOM_PRECEDENCE)}[{translate(mask)}]"
            case ast.Subscript(vector, mask):
                text = f"nth({translate(vector)}, {translate(mask)})"
            case ast.UnaryOp(ast.USub(), operand):
                text, precedence = "-" + translate(operand, UNARY_PRECEDENCE + 1), UNARY_PRECEDENCE
            case ast.UnaryOp(ast.Not(), operand):
                text = ("!" if self.is_r else "~") + translate(operand, ATOM_PRECEDENCE)
                precedence = OPERATORS[ast.Eq][2]
            case ast.BinOp(left, operator, right):
                text, precedence = self._join_operands(operator, [left, right])
            case ast.Compare(left, [comparison], [right]):
                text, precedence = self._join_operands(comparison, [left, right])
            case ast.BoolOp(connective, operands):
                text, precedence = self._join_operands(connective, operands)
            case _:
                raise SyntaxError(f"{ast.unparse(node)!r} is outside the translated subset.")
        return f"({text})" if precedence < min_precedence else text

    def _join_operands(self, operator: ast.AST, operands: list[ast.expr]) -> tuple[str, int]:
        r_text, matlab_text, precedence = OPERATORS[type(operator)]
        is_associative = precedence not in (OPERATORS[ast.Pow][2], OPERATORS[ast.Eq][2])
        texts = [
            self._translate_expression(operand, precedence + (index > 0 or not is_associative))
            for index, operand in enumerate(operands)
        ]
        symbol = r_text if self.is_r else matlab_text
        return (symbol if isinstance(operator, ast.Pow) else f" {symbol} ").join(texts), precedence
