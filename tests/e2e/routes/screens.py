from tests.e2e.routes import ADMIN, ANYONE, ENVIO, LEITURA, LINK, STATUS, page

EXPECTED = {
    "GET /": ANYONE,
    "GET /entrar": ANYONE,
    "GET /static/{file_path}": ANYONE,
    "HEAD /static/{file_path}": ANYONE,
    "GET /vendor/{file_path}": ANYONE,
    "HEAD /vendor/{file_path}": ANYONE,
    "GET /processamentos": page(STATUS),
    "GET /processamentos/{id}": page(STATUS),
    "GET /lotes/{lote}": page(STATUS),
    "GET /compartilhado/{lote}": LINK,
    "GET /compartilhado/{lote}/{id}": LINK,
    "GET /enviar": page(ENVIO),
    "POST /enviar/conferir": ENVIO,
    "GET /cobertura": page(LEITURA),
    "GET /painel": page(LEITURA),
    "GET /painel/meses": page(LEITURA),
    "GET /admin": page(ADMIN),
    "GET /admin/colunas/{tipo}": page(ADMIN),
}
