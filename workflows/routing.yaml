# Which skills, how many tokens and which checks each kind of request gets.
# A project changes any key in .beads/workflows/routing.yaml and inherits the rest.

categories:
  new_project:
    chain: [planning-engine, software-architect, requirement-analyzer, risk-analyzer]
    budget: 3000
    quality_gates: [security, style, completeness]
  new_feature:
    chain: [software-architect, requirement-analyzer, backend-engineer, unit-test-engineer]
    budget: 2500
    quality_gates: [security, style, completeness]
  bug:
    chain: [debug-specialist, root-cause-analyzer, bug-hunter, integration-test-engineer, professor-mode]
    budget: 2000
    quality_gates: [security, completeness]
  debug:
    chain: [debug-specialist, root-cause-analyzer, logging-expert]
    budget: 2000
    quality_gates: [completeness]
  refactor:
    chain: [software-architect, complexity-analyzer, refactoring-specialist, unit-test-engineer, solid-validator]
    budget: 2000
    quality_gates: [style, completeness]
  optimize:
    chain: [performance-optimizer, complexity-analyzer, dependency-analyzer, sql-optimizer]
    budget: 2000
    quality_gates: [style, completeness]
  review:
    chain: [senior-code-reviewer, security-engineer, performance-optimizer, clean-code-validator, solid-validator]
    budget: 1500
    quality_gates: [security, style, clarity]
  security_audit:
    chain: [security-engineer, owasp-auditor, pentest-reviewer, bug-prevention, documentation-writer]
    budget: 3000
    quality_gates: [security, completeness]
  question:
    chain: [professor-mode, code-explainer, interactive-teaching]
    budget: 1000
    quality_gates: [clarity, completeness]
  explain:
    chain: [code-explainer, professor-mode, documentation-writer]
    budget: 1200
    quality_gates: [clarity, completeness]
  teach:
    chain: [professor-mode, mentor-mode, adaptive-teaching, learning-tracker]
    budget: 1500
    quality_gates: [clarity, completeness]
  test:
    chain: [unit-test-engineer, integration-test-engineer, e2e-test-engineer]
    budget: 2000
    quality_gates: [completeness]
  devops:
    chain: [devops-engineer, docker-expert, ci-cd-specialist, security-engineer]
    budget: 2500
    quality_gates: []
  document:
    chain: [documentation-writer, technical-writer, readme-generator]
    budget: 1500
    quality_gates: [clarity, completeness]
  plan:
    chain: [planning-engine, requirement-analyzer, risk-analyzer, task-planner]
    budget: 2000
    quality_gates: [completeness]
  unknown:
    chain: [requirement-analyzer, planning-engine, software-architect, professor-mode]
    budget: 2000
    quality_gates: [clarity, completeness]

# A composition fits a category's chain to a domain. One is chosen: a match on `modes` first, then one that its `unless`
# phrases did not rule out, then the most `when` phrases and `paths` found, then the earliest here. Phrases match any
# form of their words; one in capitals matches only capitals.
compositions:
  backlog_triage:
    categories: [plan]
    modes: [TRIAGE]
    chain: [backlog-triager]
  design_decision:
    categories: [plan]
    modes: [DESIGN]
    chain: [requirement-analyzer, software-architect, risk-analyzer]
  new_project_discovery:
    categories: [new_project, plan]
    when: [viable, viability, feasible, feasibility, worth building, product discovery, market research, competitor,
           MVP, validate the idea, validate my idea, startup idea, proof of concept, viável, viabilidade, vale a pena,
           validar a ideia, concorrente, prova de conceito]
    add: [deep-research, product-discovery]
  webgl_experience:
    categories: [new_project, new_feature]
    when: [webgl, webgpu, three.js, threejs, babylon.js, react three fiber, shader, glsl, gltf, 3d, webxr]
    paths: [.glsl, .wgsl, .glb]
    add: [frontend-engineer, webgl-engineer]
    drop: [backend-engineer]
  web_cinematic:
    categories: [new_project, new_feature]
    when: [animation, cinematic, parallax, scrollytelling, scroll effect, page transition, gsap, framer motion, lottie,
           immersive, animação, cinematográfico, imersivo]
    add: [frontend-engineer, motion-designer]
    drop: [backend-engineer]
  ai_ml_feature:
    categories: [new_project, new_feature]
    when: [AI, IA, ML, RAG, llm, gpt, chatgpt, openai, chatbot, machine learning, deep learning, language model,
           artificial intelligence, ai powered, ai assistant, neural network, embedding model, vector search,
           semantic search, classifier, fine-tune, sentiment analysis, recommendation engine, recommender,
           inteligência artificial, aprendizado de máquina, modelo de linguagem, busca semântica, rede neural]
    add: [ml-engineer]
  mobile_app:
    categories: [new_project, new_feature]
    when: [ios, android, iphone, ipad, react native, flutter, swiftui, jetpack compose, mobile app, native app,
           push notification, app store, play store, app mobile, aplicativo móvel, app de celular, notificação push]
    paths: [.dart, .xcodeproj, androidmanifest.xml]
    add: [mobile-engineer]
  data_system:
    categories: [new_project, new_feature]
    when: [etl, elt, data pipeline, data warehouse, data lake, ingest, airflow, dbt, kafka, pyspark, bigquery,
           snowflake, parquet, backfill, change data capture, pipeline de dados, ingestão, carga de dados]
    add: [database-modeler, data-pipeline-engineer]
    drop: [backend-engineer]
  api_backend:
    categories: [new_project, new_feature]
    when: [api, apis, endpoint, REST, restful, graphql, grpc, openapi, webhook, backend, back-end, microservice,
           microsserviço]
    paths: [api/, controllers/, .proto, .graphql]
    add: [api-designer, backend-engineer]
  fullstack_crud:
    categories: [new_project, new_feature]
    when: [crud, full-stack, fullstack, web app, webapp, website, frontend, front-end, admin panel, dashboard, form,
           page, button, modal, react, vue, svelte, next.js, cadastro, formulário, página, painel, botão, tela]
    add: [database-modeler, backend-engineer, frontend-engineer]
  looks:
    categories: [new_feature]
    when: [color, colour, palette, theme, dark mode, font, typography, bold, italic, underline, padding, margin, spacing,
           gap, whitespace, align, centered, centred, center the, centre the, center it, border, rounded, corner, shadow,
           gradient, opacity, transparent, background color, background image, contrast, icon, logo, layout, css,
           tailwind, styling, restyle, redesign, responsive, hover, tooltip, bigger, larger, smaller, wider, narrower,
           taller, thinner, thicker, darker, lighter, brighter, width, height, px, pixel, ugly, prettier, look better,
           look nicer, look more, look like, looks dated, modern, visual, UI, navbar, sidebar, footer, hero, banner,
           card, dropdown, top right, top left, bottom right, bottom left, on the left, on the right, to the left,
           to the right, side by side, next to, red, green, blue, yellow, orange, purple, pink, grey, gray, black, white,
           cor, cores, tema, modo escuro, negrito, espaçamento, alinhar, centralizar, centraliza, borda, arredondado,
           sombra, ícone, rodapé, cabeçalho, largura, altura, bonito, azul, verde, vermelho, amarelo, à esquerda,
           à direita]
    paths: [.css, .scss, .sass, .less, .svg]
    unless: [api, endpoint, REST, graphql, webhook, backend, back-end, server, database, db, sql, schema, migration, crud,
             store, persist, upload, import, export, send, sync, payment, credit card, gift card, permission, role, auth,
             cron, queue, cache, cli, terminal, log, profit, animation, cinematic, parallax, immersive, 3d, webgl, shader,
             AI, llm, model, ios, android, flutter, react native, banco, servidor, enviar, pagamento, animação]
    chain: [frontend-engineer]
  debug_session:
    categories: [bug, debug]
  refactor_safe:
    categories: [refactor]
  security_audit:
    categories: [security_audit]
  devops_delivery:
    categories: [devops]
    quality_gates: [security, completeness]

# What the project is made of then adjusts the chain. Every rule applies whose `has` names one of the project's
# languages or frameworks, or `mobile`, `browser` or `server`, and whose `lacks` names none.
stacks:
  mobile:
    categories: [new_feature]
    has: [mobile]
    unless: [website, web app, browser, admin panel]
    swap: {frontend-engineer: mobile-engineer}
  mobile_only:
    categories: [new_feature]
    has: [mobile]
    lacks: [server]
    unless: [endpoint, webhook, backend, back-end, server, database, servidor, banco]
    swap: {backend-engineer: mobile-engineer}
    drop: [database-modeler]
  browser_only:
    categories: [new_feature]
    has: [browser]
    lacks: [server, mobile, java, kotlin, ruby, c]
    unless: [endpoint, webhook, backend, back-end, server, database, servidor, banco]
    swap: {backend-engineer: frontend-engineer}
    drop: [database-modeler]

# A short request that speaks of a typo, a label or a one-line change goes without these.
small_work:
  categories: [new_feature, bug, debug, refactor, devops, document]
  drop: [software-architect, requirement-analyzer, database-modeler, api-designer, unit-test-engineer,
         root-cause-analyzer, bug-hunter, integration-test-engineer, professor-mode, logging-expert, complexity-analyzer,
         solid-validator, docker-expert, ci-cd-specialist, security-engineer, technical-writer, readme-generator]

# Work that rests on facts from outside the project starts by checking them.
study_first:
  skill: deep-research
  categories: [new_project, new_feature, devops, plan]
  when: [which library, which framework, which stack, which provider, best library, new stack, tech stack, never used,
         migrate to, switch to, alternative to, third-party, integrate with, compare prices, how much it costs,
         qual biblioteca, qual framework, qual stack, stack nova, nova stack, nunca usei, nunca usamos, migrar para,
         integrar com, alternativa ao, comparar preços]
