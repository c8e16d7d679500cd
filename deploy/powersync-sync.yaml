# An example for a sellers' app. The token that the app presents names its seller in the claim `vendedor`.
config:
  edition: 3

streams:
  produtos:
    auto_subscribe: true
    query: SELECT id, codigo, nome FROM bi_produto

  # No cost or margin: a device keeps whatever it is sent.
  minhas_vendas:
    auto_subscribe: true
    query: >-
      SELECT id, filial, data, nota, cfop, produto_codigo, cliente_documento, quantidade, valor_total
      FROM bi_movimento WHERE vendedor_codigo = auth.parameter('vendedor')

  minhas_metas:
    auto_subscribe: true
    query: SELECT id, periodo, tipo_meta, valor FROM bi_meta WHERE vendedor_codigo = auth.parameter('vendedor')

  # Public data, so the app may ask for any state.
  postos:
    accept_potentially_dangerous_queries: true
    query: >-
      SELECT id, cnpj, razao_social, distribuidor, municipio, uf, latitude, longitude
      FROM bi_posto WHERE uf = subscription.parameter('uf')
