"""What can be wrong in one cell, and how to put it right."""

from msgspec import Struct


class Fault(Struct, frozen=True):
    codigo: str
    mensagem: str
    """It never quotes the cell, so it may be shown to anyone."""
    kept: str = ""
    """The value that is stored all the same, which makes the fault a mere warning."""

    def __bool__(self) -> bool:
        """Like an empty cell, it is no plain value."""
        return False


type Result = str | Fault
"""What a cell reads as: its canonical text, `""` if it is empty, or its fault."""

EMPTY = Fault("celula_vazia", "A célula é obrigatória e está vazia. Preencha-a ou exclua a linha.")
MERGED = Fault(
    "celula_vazia",
    "Um número mesclado vale só para a sua primeira linha. Desfaça a mesclagem e informe o número de cada linha.",
)
HIDDEN = Fault(
    "numero_oculto",
    "Há um número escondido sob a célula mesclada, que seria somado. Desfaça a mesclagem e confira cada linha.",
)
CONCEALED = Fault(
    "valor_oculto",
    "Sob a célula mesclada há um valor escondido, diferente do que aparece. Desfaça a mesclagem e confira cada linha.",
)
SUM_OR_DEFAULT = Fault(
    "celula_vazia",
    "A célula está vazia e as outras que identificam a linha são mescladas: a linha pode ser uma soma. "
    "Preencha a célula ou exclua a linha.",
)
ERROR = Fault("celula_com_erro", "A célula contém um erro do Excel. Corrija a fórmula ou digite o valor.")
UNCALCULATED = Fault(
    "formula_sem_valor", "A fórmula nunca foi calculada. Abra a planilha no Excel, recalcule (F9) e salve de novo."
)
TOO_LONG = Fault("texto_longo", "O texto passa de 200 caracteres. Confira se ele está na coluna certa.")
NOT_CODE = Fault(
    "codigo_invalido",
    "Esperava-se um código, e a célula tem uma data, um valor lógico ou casas decimais. "
    "Formate a coluna como Texto e digite o código de novo.",
)
ROUNDED_CODE = Fault(
    "codigo_invalido",
    "O código virou um número longo demais e perdeu dígitos. Formate a coluna como Texto e digite-o de novo.",
)
NOT_NUMBER = Fault("numero_invalido", "Esperava-se um número. Digite só o valor, sem unidade, como 1234,56.")
DATE_AS_NUMBER = Fault(
    "numero_invalido", "Esperava-se um número, e a célula é uma data ou hora. Formate-a como Número e confira o valor."
)
TOO_LARGE = Fault("numero_fora_do_limite", "O número passa de 14 dígitos antes da vírgula. Confira o valor.")
AMBIGUOUS = Fault(
    "numero_ambiguo",
    "Não há como saber se o separador deste texto é de milhar ou decimal: os outros números da aba não o mostram, "
    "ou se contradizem. Converta a coluna em Número, ou escreva todos os valores como 1.234,00.",
)
NOT_DATE = Fault("data_invalida", "Esperava-se uma data que exista, de 1950 a 2100. Digite-a como dia/mês/ano.")
FUTURE = Fault("data_futura", "A nota tem data posterior ao dia seguinte ao envio. Confira o dia, o mês e o ano.")
NOT_MONTH = Fault("mes_invalido", "Esperava-se um mês. Digite-o como 09/2025 ou set/25.")
DOUBTFUL_MONTH = Fault("mes_invalido", "Pode ser um dia de janeiro ou o dia 1 de outro mês. Digite o mês como 09/2025.")
NOT_DOCUMENT = Fault("documento_invalido", "Esperava-se um CNPJ (14 caracteres) ou um CPF (11). Confira os dígitos.")
NOT_CEP = Fault("cep_invalido", "Esperava-se um CEP de 8 dígitos, como 01310-100.")
NOT_DEGREES = Fault(
    "coordenada_invalida", "Esperava-se uma coordenada de até 180 graus, como -22:34:30,180 ou -22,575."
)


def unverified(document: str) -> Fault:
    return Fault("digito_verificador", "Os dígitos verificadores não conferem. O documento foi lido assim.", document)
