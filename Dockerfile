FROM node:24-slim AS build
WORKDIR /tidemark
COPY . .
ARG HF_ENDPOINT
# A build without the model succeeds, and its site would search by keywords only.
RUN npm run build:app && ls dist/runtime/*.onnx

FROM node:24-slim
WORKDIR /tidemark
COPY --from=build /tidemark/package.json ./
COPY --from=build /tidemark/dist dist
COPY --from=build /tidemark/build build
USER node
EXPOSE 7420
CMD ["node", "build/cli/main.js", "serve", "--public", "--listen", "0.0.0.0"]
